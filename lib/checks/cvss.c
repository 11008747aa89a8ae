#include "lib/checks/cvss.h"

#include "lib/base/str.h"

/* The letter after @metric, which is like "/AV:"; or '?'. */
static char letter(const char *vector, const char *metric)
{
	const char *at = strstr(vector, metric);

	return at && at[strlen(metric)] ? at[strlen(metric)] : '?';
}

/* The weight that stands where @value does in @letters. A missing metric weighs the most. */
static double weight(char value, const char *letters, const double *weights)
{
	const char *at = strchr(letters, value);

	return weights[at ? at - letters : 0];
}

/* The formula and weights are those of FIRST's CVSS 3.1 specification, section 7. */
enum severity cvss_severity(const char *vector)
{
	bool v4 = str_starts(vector, "CVSS:4.");

	if (!v4 && !str_starts(vector, "CVSS:3."))
		return SEVERITY_NONE;

	const char *const *harms = v4 ? WORDS("/VC:", "/VI:", "/VA:") : WORDS("/C:", "/I:", "/A:");
	const char *const *beyond = WORDS("/SC:", "/SI:", "/SA:");
	bool changed = letter(vector, "/S:") == 'C' && !v4;
	double unharmed = 1, power = 1;

	for (size_t i = 0; harms[i]; i++) {
		char own = letter(vector, harms[i]), other = v4 ? letter(vector, beyond[i]) : 'N';
		char worse = own == 'N' || other == 'H' ? other : own;

		changed |= other != 'N';
		unharmed *= 1 - weight(worse, "HLN", (double[]){ 0.56, 0.22, 0 });
	}
	for (int i = 0; i < 15; i++)
		power *= 1 - unharmed - 0.02;

	bool hard = letter(vector, "/AC:") == 'H' || letter(vector, "/AT:") == 'P';
	double impact =
		changed ? 7.52 * (1 - unharmed - 0.029) - 3.25 * power : 6.42 * (1 - unharmed);
	double ease = 8.22 * (hard ? 0.44 : 0.77) *
		      weight(letter(vector, "/AV:"), "NALP", (double[]){ 0.85, 0.62, 0.55, 0.2 }) *
		      weight(letter(vector, "/PR:"), "NLH",
			     (double[]){ 0.85, changed ? 0.68 : 0.62, changed ? 0.5 : 0.27 }) *
		      weight(letter(vector, "/UI:"), "NRPA", (double[]){ 0.85, 0.62, 0.62, 0.62 });
	double score = impact > 0 ? (changed ? 1.08 : 1) * (impact + ease) : 0;

	/* A score is rounded up to a tenth, so anything over 8.9 is 9.0. */
	if (score > 8.9)
		return SEVERITY_CRITICAL;
	if (score > 6.9)
		return SEVERITY_HIGH;
	return score > 3.9 ? SEVERITY_MODERATE : SEVERITY_LOW;
}
