# What holds for every table.

# nvx keeps its own state here, and gives each project caches of its own in place of the user's.
skip       *  .cache .local/state .local/share/nvx .config/nvx

# git's index holds the inode and times of each file.
normalise  *  s/^(.*\.git\/index: sha256) .*/\1/
# Folders that hold nothing but what is skipped.
normalise  *  /^\.(local|local\/share|config): d/d
