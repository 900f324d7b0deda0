// getopt.c: a command's options, as POSIX has them: first, and ended by "--" or another word.
#include <err.h>
#include <string.h>
#include <unistd.h>

char *optarg;
int optind = 1;

int
getopt(int argc, char *const argv[], const char *letters)
{
  static char *rest = "";  // of a word such as -la
  if(!*rest) {
    if(optind >= argc || argv[optind][0] != '-' || !argv[optind][1])
      return -1;
    if(strcmp(argv[optind++], "--") == 0)
      return -1;
    rest = argv[optind - 1] + 1;
  }
  char letter = *rest++;
  const char *known = letter == ':' ? NULL : strchr(letters, letter);
  if(!known) {
    warnx("unknown option -%c%s", letter, letter == '-' ? rest : "");
    rest = "";
    return '?';
  }
  if(known[1] == ':') {
    optarg = *rest ? rest : optind < argc ? argv[optind++] : NULL;
    rest = "";
    if(!optarg) {
      warnx("option -%c needs a value", letter);
      return '?';
    }
  }
  return letter;
}
