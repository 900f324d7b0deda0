// Paths and directories. These need the boot argument names=14.
#include "conform.h"

static void
directory_reads_as_dirents(void)
{
  for(int i = 0; i < 40; i++) {
    char *name = numbered("C%c", '0' + i);
    int pid = spawn(put(name, ""));
    if(i % 3 == 2)
      link("C0", name);
    else
      put(name, "");
    equal(outcome(pid), 0);
  }
  struct dirent entry;
  struct stat st;
  char seen[40] = { 0 }, name[DIRSIZ + 1] = "";
  int fd = open(".", O_RDONLY), got;
  check(read(fd, &entry, 16) == 16 && strcmp(entry.name, ".") == 0 && entry.inum == 1);
  check(read(fd, &entry, 16) == 16 && strcmp(entry.name, "..") == 0 && entry.inum == 1);
  while((got = read(fd, &entry, sizeof(entry))) == 16) {
    memmove(name, entry.name, DIRSIZ);
    check(entry.inum == 0 || fstat(open(name, O_RDONLY), &st) == 0);
    close(fd + 1);
    if(entry.inum && name[0] == 'C' && !name[2]) {
      check(st.ino == entry.inum && name[DIRSIZ - 1] == '\0');
      seen[name[1] - '0']++;
    }
  }
  equal(got, 0);
  for(int i = 0; i < 40; i++)
    check(seen[i] == 1 && unlink(numbered("C%c", '0' + i)) == 0);
}

static void
names_are_cut_to_14(void)
{
  check(mkdir("abcdefghijklmn") == 0 && mkdir("abcdefghijklmnX") == -1);
  equal(mkdir("abcdefghijklmnX/abcdefghijklmnY"), 0);
  put("abcdefghijklmnZ/abcdefghijklmn/abcdefghijklmnZ", "deep");
  check(holds("abcdefghijklmn/abcdefghijklmn/abcdefghijklmn", "deep"));
  struct dirent entries[3];
  equal(read(open("abcdefghijklmn", O_RDONLY), entries, sizeof(entries)), sizeof(entries));
  equal(entries[2].name[DIRSIZ - 1], 'n');
  equal(unlink("abcdefghijklmn1/abcdefghijklmn2/abcdefghijklmn3"), 0);
  check(unlink("abcdefghijklmn/abcdefghijklmn") == 0 && unlink("abcdefghijklmn") == 0);
}

static void
slashes_and_dots(void)
{
  check(mkdir("top") == 0 && mkdir("/top/sub") == 0);
  put("top//leaf", "here");
  check(holds("///top/./sub/../leaf//", "here") && holds("/../../top/leaf", "here"));
  check(chdir("top/../../../top") == 0 && holds("leaf", "here"));
  equal(outcome(spawn(check(holds("leaf", "here")); chdir("sub"))), 0);
  check(chdir("") == 0 && exists("") && exists("leaf") && chdir("./..") == 0);
  check(unlink("top") == -1 && unlink("top/leaf") == 0 && unlink("top") == -1);
  check(unlink("top/sub") == 0 && unlink("top") == 0);
}

static void
bad_paths_fail(void)
{
  static const char *const paths[] = { "README/x", "missing/x", "console/x", "README/../cat" };
  for(uint i = 0; i < NELEM(paths); i++) {
    const char *path = paths[i];
    check(open(path, O_RDONLY) == -1 && open(path, O_CREATE | O_RDWR) == -1 && chdir(path) == -1);
    check(mkdir(path) == -1 && mknod(path, 1, 1) == -1 && unlink(path) == -1);
    check(link(path, "new") == -1 && link("README", path) == -1);
  }
  check(chdir("README") == -1 && mkdir("README") == -1 && mkdir(".") == -1);
}

static void
directories_are_read_only(void)
{
  check(open(".", O_WRONLY) == -1 && open(".", O_RDWR) == -1 && open("tmp", O_CREATE) == -1);
  equal(write(open(".", O_RDONLY), "x", 1), -1);
}

static void
dots_cannot_be_unlinked(void)
{
  check(mkdir("dotted") == 0 && unlink("dotted/.") == -1 && unlink("dotted/..") == -1);
  check(chdir("dotted") == 0 && unlink(".") == -1 && unlink("..") == -1);
  check(chdir("/") == 0 && unlink("dotted") == 0);
}

static void
own_directory_can_go(void)
{
  equal(outcome(spawn(check(!mkdir("floor") && !chdir("floor") && !unlink("../floor")))), 0);
  check(mkdir("floor") == 0 && chdir("floor") == 0 && unlink("../floor") == 0 && chdir("/") == 0);
  for(int i = 0; i < 20; i++) {
    equal(mkdir("floor"), 0);
    int pid = spawn(equal(open("floor", O_RDWR), -1));
    check(unlink("floor") == 0 && outcome(pid) == 0);
  }
}

static void
deep_nesting_and_empty_names(void)
{
  for(int i = 0; i < 60; i++) {
    check(mkdir("nested") == 0 && chdir("nested") == 0);
    check(mkdir("") == -1 && link("/README", "") == -1 && open("", O_CREATE) == -1);
    put("file", "");
    equal(unlink("file"), 0);
  }
  for(int i = 0; i < 60; i++)
    check(chdir("..") == 0 && unlink("nested") == 0);
}

const struct test_case name_cases[] = {
  CASE(directory_reads_as_dirents),
  CASE(names_are_cut_to_14),
  CASE(slashes_and_dots),
  CASE(bad_paths_fail),
  CASE(directories_are_read_only),
  CASE(dots_cannot_be_unlinked),
  CASE(own_directory_can_go),
  CASE(deep_nesting_and_empty_names),
  { 0 },
};
