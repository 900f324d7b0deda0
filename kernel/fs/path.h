// path.h: finding, making and removing files by their paths, which start from the running
// process's directory. Call these with no lock held and outside any transaction.
// Errors are negative error numbers, and an inode comes back referenced but not locked.
#pragma once

#include "kernel/fs/dir.h"

// path.c

int namei(const char *path, struct inode **ip);

// The same, but if the path ends in a symbolic link, give the link itself.
int namei_nofollow(const char *path, struct inode **ip);

// Stop one step early: give the directory, and the last name.
int nameiparent(const char *path, struct inode **dp, char name[NAME_MAX + 1]);

// dp's "..", within its own file system.
int iparent(struct inode *dp, struct inode **parent);

// Build dp's path at the end of buffer, and return the index where it starts.
int ipath(struct inode *dp, char *buffer, int size);

// names.c

// Make a T_FILE, T_DIR or T_DEV. If the name exists the result is -EEXIST, and *ip may then be
// what it stands for. The caller calls iput(*ip) in any case.
int fs_create(const char *path, short type, uint32_t major, uint32_t minor, struct inode **ip);

int fs_link(struct inode *ip, const char *path);

// Removes empty directories too.
int fs_unlink(const char *path);

// Give old_name in dp the path new_path instead, replacing what had that path.
int fs_rename(struct inode *dp, const char *old_name, const char *new_path);
