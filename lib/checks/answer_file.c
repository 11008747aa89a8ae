#include "lib/checks/answer_file.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/base/mem.h"
#include "lib/base/str.h"
#include "lib/checks/answers.h"

#define TAIL_MAX (128 << 10)
#define ID_MEMBER "\"id\":\""

/* The first line, in a file that has a sorted part: where that part ends. */
#define HEADER_START "sorted to "
#define HEADER_FORMAT HEADER_START "%016zu\n"
#define HEADER_LEN (sizeof(HEADER_START) + 16)

struct keyed_line {
	const char *text;
	size_t len;
	const char *key; /* NULL for a line that is not whole. */
	size_t key_len;
};

/* The line that starts at @text. A package's key is the three fields after its time. */
static struct keyed_line read_line(const char *text, const char *limit)
{
	const char *end = memchr(text, '\n', (size_t)(limit - text)) ?: limit;
	struct keyed_line line = { text, (size_t)(end - text), NULL, 0 };
	const char *key = NULL, *after = NULL;

	if (line.len > 2 && *text == '{' && end[-1] == '}') {
		key = memmem(text, line.len, ID_MEMBER, strlen(ID_MEMBER));
		key = key ? key + strlen(ID_MEMBER) : NULL;
		after = key ? memchr(key, '"', (size_t)(end - key)) : NULL;
	} else if (line.len > 2 && memcmp(end - 2, ANSWER_END, 2) == 0) {
		after = memchr(text, ' ', line.len);
		key = after + 1;
		for (int field = 0; after && field < 3; field++)
			after = memchr(after + 1, ' ', (size_t)(end - after - 1));
	}
	if (after)
		line = (struct keyed_line){ text, line.len, key, (size_t)(after - key) };
	return line;
}

static int by_key(const void *left, const void *right)
{
	const struct keyed_line *a = left, *b = right;
	int order = memcmp(a->key, b->key, a->key_len < b->key_len ? a->key_len : b->key_len);

	return order ? order : (a->key_len > b->key_len) - (a->key_len < b->key_len);
}

static int by_key_latest_first(const void *left, const void *right)
{
	const struct keyed_line *a = left, *b = right;

	return by_key(a, b) ?: (a->text < b->text) - (a->text > b->text);
}

static void index_tail(struct answer_file *file)
{
	const char *end = file->map + file->size;
	size_t kept = 0;

	for (const char *at = file->map + file->sorted_end; at < end;) {
		struct keyed_line line = read_line(at, end);

		if (line.key)
			*array_push(file->tail, file->tail_count) = line;
		at += line.len + 1;
	}
	if (file->tail)
		qsort(file->tail, file->tail_count, sizeof(*file->tail), by_key_latest_first);
	array_each(line, file->tail, file->tail_count)
		if (!kept || by_key(line, &file->tail[kept - 1]))
			file->tail[kept++] = *line;
	file->tail_count = kept;
}

/* An old "clean" says nothing, but an old advisory holds for as long as OSV is down. */
static void keep_line(struct buf *out, const struct keyed_line *line, time_t now)
{
	bool clean = line->key + line->key_len + strlen(ANSWER_END) == line->text + line->len &&
		     *line->text != '{';

	if (clean && strtoll(line->text, NULL, 10) <= now - ANSWER_LIFETIME)
		return;
	buf_add(out, line->text, line->len);
	buf_add_char(out, '\n');
}

/* Write the file anew, all sorted. What another run appends meanwhile is asked again. */
static void merge_tail(const struct answer_file *file, const char *path)
{
	const char *end = file->map + file->sorted_end;
	char header[HEADER_LEN + 8] = "";
	autoclear(buf) out = { 0 };
	time_t now = time(NULL);
	size_t next = 0;

	buf_add(&out, header, HEADER_LEN);
	for (const char *at = file->map + file->sorted_start; at < end;) {
		struct keyed_line line = read_line(at, end);
		int order = 1;

		while (line.key && order && next < file->tail_count &&
		       (order = by_key(&file->tail[next], &line)) <= 0)
			keep_line(&out, &file->tail[next++], now);
		if (line.key && order)
			keep_line(&out, &line, now);
		at += line.len + 1;
	}
	while (next < file->tail_count)
		keep_line(&out, &file->tail[next++], now);
	snprintf(header, sizeof(header), HEADER_FORMAT, out.len);
	memcpy(out.data, header, HEADER_LEN);
	if (file_replace(AT_FDCWD, path, out.data, out.len, 0600, NULL) < 0)
		unlink(path);
}

void answer_file_open(struct answer_file *file, const char *path)
{
	autoclose int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat st;
	char *map = fd < 0 || fstat(fd, &st) < 0
			    ? MAP_FAILED
			    : mmap(NULL, (size_t)st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (map == MAP_FAILED)
		return;
	answer_file_clear(file);
	*file = (struct answer_file){ map, (size_t)st.st_size, .modified = st.st_mtime };

	autofree char *header = xstrndup(map, file->size < HEADER_LEN ? 0 : HEADER_LEN - 1);
	const char *digits = str_after(header, HEADER_START);
	uint64_t end;

	if (digits && str_to_uint(digits, file->size, &end) && end >= HEADER_LEN) {
		file->sorted_start = HEADER_LEN;
		file->sorted_end = end;
	}
	index_tail(file);
	if (file->size - file->sorted_end > TAIL_MAX)
		merge_tail(file, path);
}

char *answer_file_find(const struct answer_file *file, const char *key)
{
	const struct keyed_line wanted = { .key = key, .key_len = strlen(key) };
	const struct keyed_line *late =
		file->tail ? bsearch(&wanted, file->tail, file->tail_count, sizeof(wanted), by_key)
			   : NULL;

	if (late)
		return xstrndup(late->text, late->len);
	for (size_t low = file->sorted_start, high = file->sorted_end; low < high;) {
		const char *before = memrchr(file->map + low, '\n', (high - low) / 2);
		size_t start = before ? (size_t)(before + 1 - file->map) : low;
		struct keyed_line line = read_line(file->map + start, file->map + high);
		int order = line.key ? by_key(&wanted, &line) : 1;

		if (!order)
			return xstrndup(line.text, line.len);
		if (order < 0)
			high = start;
		else
			low = start + line.len + 1;
	}
	return NULL;
}

void answer_file_append(const char *path, const struct buf *lines)
{
	autofree char *text = xasprintf("\n%s", buf_str(lines));
	autoclose int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);

	/* A full disk: better no file than one that lacks what overrules its older lines. */
	if (fd >= 0 && file_write_all(fd, text, lines->len + 1) < 0)
		unlink(path);
}

void answer_file_clear(struct answer_file *file)
{
	if (file->map)
		munmap(file->map, file->size);
	free(file->tail);
	*file = (struct answer_file){ 0 };
}
