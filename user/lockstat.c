// lockstat: which locks are taken most and waited for longest, and where.
#include "lib/abi/locks.h"
#include "user/lib/utility.h"

static const char synopsis[] = "[-a] [start | stop | COMMAND [ARGUMENT...]]";

enum { TOP = 10 };

static int
control(int action, struct lockstat_row *rows)
{
  int result = syscall(SYS_lockstat, action, rows, LOCKSTAT_ROWS);
  if(result < 0)
    errx(EXIT_FAILURE, "%s",
         errno == ENOSYS ? "the kernel was built with LOCKCHECK=0" : strerror(errno));
  return result;
}

static int
by_lock(const void *left, const void *right)
{
  const struct lockstat_row *a = left, *b = right;
  return a->class != b->class ? (a->class > b->class ? 1 : -1) : strcmp(a->name, b->name);
}

static int
by_site(const void *left, const void *right)
{
  const struct lockstat_row *a = left, *b = right;
  return by_lock(a, b) ? by_lock(a, b) : strcmp(a->site, b->site);
}

static int
hottest_first(const void *left, const void *right)
{
  const struct lock_counts *a = &((const struct lockstat_row *)left)->counts;
  const struct lock_counts *b = &((const struct lockstat_row *)right)->counts;
  if(a->wait != b->wait)
    return a->wait < b->wait ? 1 : -1;
  return (a->acquisitions < b->acquisitions) - (a->acquisitions > b->acquisitions);
}

// Add up the rows that compare as equal, and return how many are left.
static int
merge(struct lockstat_row *rows, int count, int (*compare)(const void *, const void *))
{
  qsort(rows, count, sizeof(*rows), compare);
  int kept = 0;
  for(struct lockstat_row *row = rows; row < rows + count; row++) {
    if(kept == 0 || compare(&rows[kept - 1], row) != 0) {
      rows[kept++] = *row;
      continue;
    }
    struct lock_counts *sum = &rows[kept - 1].counts;
    sum->acquisitions += row->counts.acquisitions;
    sum->contentions += row->counts.contentions;
    sum->wait += row->counts.wait;
    sum->hold += row->counts.hold;
    sum->longest_wait = MAX(sum->longest_wait, row->counts.longest_wait);
    sum->longest_hold = MAX(sum->longest_hold, row->counts.longest_hold);
  }
  qsort(rows, kept, sizeof(*rows), hottest_first);
  return kept;
}

static void
print_table(const struct lockstat_row *rows, int count, bool sites)
{
  printf("%-16s %9s %9s %9s %8s %9s %8s%s\n", "LOCK", "ACQUIRED", "CONTENDED", "WAIT-US", "LONGEST",
         "HOLD-US", "LONGEST", sites ? "  SITE" : "");
  int shown = flag['a'] || !sites ? count : MIN(count, TOP);
  for(const struct lockstat_row *row = rows; row < rows + shown; row++) {
    const struct lock_counts *c = &row->counts;
    printf("%-16s %9llu %9llu %9llu %8llu %9llu %8llu%s%s\n", row->name, c->acquisitions,
           c->contentions, c->wait / 1000, c->longest_wait / 1000, c->hold / 1000,
           c->longest_hold / 1000, sites ? "  " : "", sites ? row->site : "");
  }
  if(shown < count)
    printf("and %d more sites; -a shows all\n", count - shown);
}

static void
show(void)
{
  struct lockstat_row *sites = must_realloc(NULL, 2 * LOCKSTAT_ROWS * sizeof(*sites));
  struct lockstat_row *locks = sites + LOCKSTAT_ROWS;
  int count = control(LOCKSTAT_READ, sites);
  if(count == 0) {
    printf("Nothing has been counted. Run \"lockstat COMMAND\", or \"lockstat start\" first.\n");
    return;
  }
  memcpy(locks, sites, count * sizeof(*sites));
  print_table(locks, merge(locks, count, by_lock), false);
  printf("\nThe hottest sites:\n");
  print_table(sites, merge(sites, count, by_site), true);
}

// The shell finds the program, and is given the words as they are.
static int
run(char *words[])
{
  int count = count_words(words), status;
  char **argv = must_realloc(NULL, (count + 5) * sizeof(*argv));
  memcpy(argv, (char *[]){ "sh", "-c", "\"$@\"", "sh" }, 4 * sizeof(*argv));
  memcpy(argv + 4, words, (count + 1) * sizeof(*argv));
  int pid = fork();
  if(pid == 0)
    execv(SYSTEM_SHELL, argv);
  if(pid <= 0)
    err(EXIT_FAILURE, "cannot run %s", words[0]);
  signal(SIGINT, SIG_IGN);  // Ctrl-C ends the command, and the counts are still wanted
  waitpid(pid, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

int
main(int argc UNUSED, char *argv[])
{
  char **words = argv + 1;
  flag['a'] = *words && strcmp(*words, "-a") == 0;
  words += flag['a'];
  if(*words && **words == '-')
    usage(synopsis);

  int status = EXIT_SUCCESS;
  if(*words && strcmp(*words, "start") == 0)
    return control(LOCKSTAT_START, NULL);
  if(*words && strcmp(*words, "stop") != 0) {
    control(LOCKSTAT_START, NULL);
    status = run(words);
  }
  if(*words)
    control(LOCKSTAT_STOP, NULL);
  show();
  return status;
}
