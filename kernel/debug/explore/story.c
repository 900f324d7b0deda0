// story.c: keeps the latest events, picks the few that explain a failure and lays them out with a
// column for each actor. A turn is a run of events by one actor.
#include "kernel/debug/explore/story.h"

#include "kernel/debug/explore/race_report.h"
#include "kernel/debug/explore/search.h"
#include "kernel/debug/explore/shadow.h"
#include "kernel/debug/explore/snapshot.h"
#include "kernel/debug/peek.h"
#include "kernel/debug/report.h"
#include "kernel/debug/trace/image.h"
#include "kernel/dev/channel.h"
#include "kernel/printf.h"
#include "lib/dwarf/frames.h"
#include "lib/string.h"

enum { KEPT = 1 << 16, MAX_ROWS = 96, MAX_COLUMNS = 12, TABLE_WIDTH = 78 };
enum { TURN_HEAD = 2, TURN_TAIL = 7, LAST_TURNS = 8 };  // what is shown of a long story

struct entry {
  struct event event;
  struct role role;
  char name[32];
  uint32_t pcs[NCALLERS];
  bool contested;  // another task was ready to run
  bool crucial, shown;
};

struct row {
  const struct role *role;
  int column;
  uint32_t left_out;  // steps just before this one
  char text[80];
  struct dwarf_frame frame;
};

static struct story {
  struct entry ring[KEPT];
  uint32_t count;
  struct entry *matter[KEPT];  // those worth showing, in order
  struct row rows[MAX_ROWS];
  int nrows, ncolumns;
  const struct role *columns[MAX_COLUMNS];
  bool told;
} * story;

void
story_start(void)
{
  story = lasting_alloc(sizeof(*story));
}

void
story_add(const struct actor *a, struct event event)
{
  if(!story || story->told)
    return;
  struct entry *last = &story->ring[(story->count - 1) % KEPT];
  if(event.deed == WAKES && story->count > 0 && last->event.deed == WAKES_NOBODY &&
     last->role.id == a->id) {
    last->event.deed = WAKES;
    last->event.size = event.size;
    safestrcpy(last->name, event.name, sizeof(last->name));
    return;
  }
  struct entry *entry = &story->ring[story->count++ % KEPT];
  *entry = (struct entry){ .event = event, .role = role_of(a) };
  for_each_actor(other) entry->contested |= other != a && other->ready;
  if(event.name)
    safestrcpy(entry->name, checked_string(event.name), sizeof(entry->name));
  if(event.deed != ENDS && a->id != CLOCK_ID)
    getcallerpcs(a->inside ? (void *)a->frame : __builtin_frame_address(0), entry->pcs);
}

void
story_task_asleep(const struct actor *a)
{
  struct entry *last = story ? &story->ring[(story->count - 1) % KEPT] : NULL;
  if(last && last->event.deed == SLEEPS && last->role.id == a->id)
    last->event.size = a->proc->wait_kind;
}

void
story_task_ready(const struct actor *waker, const struct proc *p, bool is_new)
{
  if(waker)
    story_add(waker,
              (struct event){ .deed = is_new ? STARTS : WAKES, .size = p->pid, .name = p->name });
}

// Choosing

static bool
is_plumbing(const struct dwarf_frame *frame)
{
  static const char *const prefixes[] = {
    "kernel/debug/",
    "kernel/sync/",
    "kernel/arch/",
    "kernel/mm/k",
    "kernel/dev/timer.c",
    "kernel/printf.c",
    "kernel/proc/kthread.c",
    "kernel/proc/proc.c",
    "kernel/proc/sched.c",
    "kernel/proc/scenarios.c",
    "lib/",
  };
  char path[32];
  struct string_sink sink = string_sink(path, sizeof(path));
  dwarf_format_path(&sink.sink, &frame->place.path);
  for(size_t i = 0; i < NELEM(prefixes); i++)
    if(strncmp(path, prefixes[i], strlen(prefixes[i])) == 0)
      return true;
  return false;
}

// The reader's own line: the first that is not in the kernel's lock, thread or memory code.
static struct dwarf_frame
frame_of(const struct entry *entry)
{
  for(int i = 0; i < NCALLERS && entry->pcs[i]; i++) {
    struct dwarf_frames frames;
    struct dwarf_frame frame;
    dwarf_frames_at(&frames, &kernel_image()->dwarf, entry->pcs[i] - 1);
    while(dwarf_next_frame(&frames, &frame))
      if(frame.place.path.name && !is_plumbing(&frame))
        return frame;
  }
  return (struct dwarf_frame){ 0 };
}

// An access matters if the memory is written and shared, and so could have gone another way.
static bool
matters(const struct entry *entry, bool is_last)
{
  if(entry->event.deed == INITIALISES && !is_last)
    return entry->contested;
  if(entry->event.deed > UPDATES || is_last)
    return is_last || entry->event.deed != FREES || !search->whole_system;
  uintptr_t address = (uintptr_t)entry->event.address;
  for(uintptr_t at = address; at < address + entry->event.size; at += sizeof(uint32_t)) {
    const struct cell *cell = shadow_cell(at);
    if(!cell || !cell->first_user || (cell->shared && cell->written))
      return true;  // with no user, it has been freed since
  }
  return false;
}

static bool
repeats(const struct entry *entry, const struct entry *before)
{
  return entry->role.id == before->role.id && entry->event.deed == before->event.deed &&
         entry->event.address == before->event.address && entry->pcs[0] == before->pcs[0] &&
         strcmp(entry->name, before->name) == 0;
}

static uint32_t
gather(void)
{
  uint32_t n = 0;
  for(uint32_t i = story->count - MIN(story->count, KEPT); i < story->count; i++) {
    struct entry *entry = &story->ring[i % KEPT];
    struct entry *before = n > 0 ? story->matter[n - 1] : NULL;
    if(before && before->event.deed == ACQUIRES && entry->event.deed == RELEASES &&
       before->role.id == entry->role.id && before->event.address == entry->event.address)
      before->event.deed = HOLDS_BRIEFLY;
    else if(matters(entry, i == story->count - 1) && !(before && repeats(entry, before)))
      story->matter[n++] = entry;
  }
  return n;
}

// A task that still sleeps on a channel may have missed a wakeup, however long ago. So the sleep is
// crucial, and so is the last wakeup on that channel before it.
static void
mark_crucial(uint32_t count)
{
  bool seen[MAX_ACTORS] = { false };
  for(uint32_t i = count; i-- > 0;) {
    struct entry *sleep = story->matter[i];
    bool is_last = !seen[sleep->role.id];
    seen[sleep->role.id] = true;
    if(!is_last || sleep->event.deed != SLEEPS || sleep->event.size != WAIT_CHANNEL)
      continue;
    sleep->crucial = true;
    for(uint32_t j = i; j-- > 0;) {
      const struct event *event = &story->matter[j]->event;
      if(event->address == sleep->event.address &&
         (event->deed == WAKES_NOBODY || event->deed == WAKES)) {
        story->matter[j]->crucial = true;
        break;
      }
    }
  }
}

// From the end back: the last turns, the crucial ones, and those on either side of a preemption.
static void
mark_shown(uint32_t count)
{
  struct entry **matter = story->matter;
  int room = MAX_ROWS;
  for(uint32_t end = count, start, turns = 0; end > 0; end = start, turns++) {
    for(start = end - 1; start > 0 && matter[start - 1]->role.id == matter[start]->role.id;)
      start--;
    bool wanted = turns < LAST_TURNS || matter[end - 1]->event.deed == PREEMPTED ||
                  (start > 0 && matter[start - 1]->event.deed == PREEMPTED);
    for(uint32_t i = start; i < end; i++)
      wanted |= matter[i]->crucial;
    bool whole = end - start <= TURN_HEAD + TURN_TAIL + 1;
    for(uint32_t i = end; wanted && i-- > start && room > 0;) {
      matter[i]->shown =
          whole || matter[i]->crucial || i < start + TURN_HEAD || i + TURN_TAIL >= end;
      room -= matter[i]->shown;
    }
  }
}

// Wording

// exec renames a task. The report calls it by its latest name, so the story does throughout.
static void
update_name(char name[PROC_NAME_SIZE], int pid)
{
  for_each_proc(p) {
    if(p->pid == pid) {
      safestrcpy(name, p->name, PROC_NAME_SIZE);
      return;
    }
  }
  for(uint32_t back = 1; back <= MIN(story->count, KEPT); back++) {
    const struct role *role = &story->ring[(story->count - back) % KEPT].role;
    if(role->pid == pid) {
      memmove(name, role->name, PROC_NAME_SIZE);
      return;
    }
  }
}

static void
describe(struct sink *out, const struct entry *entry)
{
  static const char *const verbs[] = {
    [READS] = "reads ",
    [WRITES] = "writes ",
    [UPDATES] = "atomically writes ",
    [FREES] = "frees",
    [INITIALISES] = "initialises",
    [ACQUIRES] = "acquires",
    [ACQUIRES_SHARED] = "acquires to read",
    [TRIES_IN_VAIN] = "fails to get",
    [RELEASES] = "releases",
    [HOLDS_BRIEFLY] = "briefly holds",
    [DOWNS] = "downs",
    [UPS] = "ups",
    [SPINS] = "spins on",
    [SLEEPS] = "sleeps",
    [WAKES_NOBODY] = "wakes nobody",
    [WAKES] = "wakes",
    [STARTS] = "starts",
    [ENDS] = "ends",
    [YIELDS] = "yields",
    [ARMS_TIMER] = "asks for a timer callback",
    [PASSES_POINT] = "passes a sched_point",
    [PREEMPTED] = "-- is preempted --",
  };
  const struct event *event = &entry->event;
  if(event->deed == SLEEPS && (event->name || event->size != WAIT_CHANNEL))
    format(out, "waits for%s%s", event->name ? "" : " ",
           event->name ? "" : wait_kind_name(event->size));
  else
    format(out, "%s", verbs[event->deed]);
  if(event->deed <= UPDATES)
    format_location(out, (uintptr_t)event->address, event->size);
  if(event->deed == FREES)
    format(out, " %p", event->address);
  if(entry->name[0])
    format(out, " \"%s\"", entry->name);
}

static int
column_of(const struct role *role)
{
  for(int i = 0; i < story->ncolumns; i++)
    if(story->columns[i]->id == role->id && story->columns[i]->pid == role->pid)
      return i;
  if(story->ncolumns == MAX_COLUMNS)
    return MAX_COLUMNS;
  story->columns[story->ncolumns] = role;
  return story->ncolumns++;
}

static void
make_rows(void)
{
  uint32_t count = gather(), left_out = story->count - MIN(story->count, KEPT);
  mark_crucial(count);
  mark_shown(count);
  for(uint32_t i = 0; i < count; i++) {
    struct entry *entry = story->matter[i];
    if(!entry->shown) {
      left_out++;
      continue;
    }
    if(entry->role.pid)
      update_name(entry->role.name, entry->role.pid);
    if(entry->event.deed == WAKES || entry->event.deed == STARTS)
      update_name(entry->name, (int)entry->event.size);
    struct row *row = &story->rows[story->nrows++];
    *row = (struct row){ &entry->role, column_of(&entry->role), left_out, "", frame_of(entry) };
    struct string_sink text = string_sink(row->text, sizeof(row->text));
    if(row->column == MAX_COLUMNS)
      format(&text.sink, "%s ", entry->role.name);
    describe(&text.sink, entry);
    left_out = 0;
  }
}

// Telling

void
story_add_to_json(struct json *json)
{
  json_number(json, "seed", search->seed);
  if(!story || story->told || story->nrows > 0)
    return;
  make_rows();
  json_number(json, "preemptions", control.preemptions);
  json_open_array(json, "timeline");
  for(const struct row *row = story->rows; row < story->rows + story->nrows; row++) {
    json_open_object(json, NULL);
    json_string(json, "thread", row->role->name);
    if(row->role->pid)
      json_number(json, "task", row->role->pid);
    json_string(json, "text", row->text);
    if(row->left_out)
      json_number(json, "left_out_before", row->left_out);
    if(row->frame.place.path.name) {
      json_string(json, "function", row->frame.function ? row->frame.function : "??");
      dwarf_format_path(json_open_string(json, "file"), &row->frame.place.path);
      json_close(json);
      json_number(json, "line", row->frame.place.line);
    }
    json_close(json);
  }
  json_close(json);
}

// A row's text may run over the columns to its right, which are empty.
static void
print_table(struct sink *out)
{
  int starts[MAX_COLUMNS + 1] = { 0 }, places = 0;
  char titles[MAX_COLUMNS][PROC_NAME_SIZE + 16];
  for(int i = 0; i < story->ncolumns; i++) {
    const struct role *role = story->columns[i];
    int width = format_string(titles[i], sizeof(titles[i]), role->pid ? "%s (%d)" : "%s",
                              role->name, role->pid);
    for(const struct row *row = story->rows; row < story->rows + story->nrows; row++)
      if(row->column == i)
        width = MAX(width, MIN((int)strlen(row->text), TABLE_WIDTH / story->ncolumns - 2));
    starts[i + 1] = starts[i] + width + 2;
    format(out, "%s%-*s", i ? "" : "  ", i + 1 < story->ncolumns ? width + 2 : 0, titles[i]);
  }
  format(out, "\n");
  for(const struct row *row = story->rows; row < story->rows + story->nrows; row++)
    places = MAX(places, starts[row->column] + (int)strlen(row->text) + 2);

  for(const struct row *row = story->rows; row < story->rows + story->nrows; row++) {
    int indent = starts[row->column];
    if(row->left_out)
      format(out, "  %*s(%u more steps)\n", indent, "", row->left_out);
    format(out, "  %*s%s", indent, "", row->text);
    if(row->frame.place.path.name) {
      format(out, "%*s", places - indent - (int)strlen(row->text), "");
      dwarf_format_path(out, &row->frame.place.path);
      format(out, ":%u", row->frame.place.line);
    }
    format(out, "\n");
  }
}

void
story_tell(void)
{
  if(!story || story->told)
    return;
  story->told = true;
  report_section("The schedule (seed %u, %s %u preemption%s):", search->seed,
                 search->follows_plan && control.preemptions > 0 ? "reduced to" : "with",
                 control.preemptions, control.preemptions == 1 ? "" : "s");
  print_table(&console_unlocked);
}

static void
tell_alone(void *unused UNUSED)
{
  struct json json;
  channel_begin(&json, "story");
  json_number(&json, "version", REPORT_VERSION);
  json_string(&json, "kind", "failed");
  json_string(&json, "summary", "the command failed, with no report");
  story_add_to_json(&json);
  channel_end(&json);
  if(control.preemptions > 0 && search->follows_plan)  // or the schedule is not to blame
    story_tell();
}

void
story_tell_alone(void)
{
  if(story && !story->told)
    stop_world(NULL, tell_alone, NULL);
}
