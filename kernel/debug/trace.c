// trace.c: from registers or recorded addresses to lines "#N function at path:line".
#include "kernel/debug/trace.h"

#include "kernel/debug/image.h"
#include "kernel/debug/peek.h"
#include "kernel/mm/layout.h"
#include "lib/dwarf/frames.h"
#include "lib/string.h"

enum { MAX_STEPS = 4096 };

// Code that the reader called into, to take a lock, wait or give up. Folded at the top of a trace.
static const char *const machinery[] = {
  "kernel/sync/",        "kernel/debug/",         "kernel/arch/x86.h", "kernel/arch/swtch.S",
  "kernel/proc/sched.c", "kernel/proc/kthread.c", "lib/list.h",
};

// Code that only starts a thread. Left out at the bottom.
static const char *const starters[] = { "kthread_main", "kthread_start", "run_body",
                                        "run_body_and_exit" };

struct printer {
  const struct trace_output *out;
  bool folding;
  bool reached_start;  // of the thread
  int number;
};

static bool
is_machinery(const struct dwarf_frame *frame)
{
  char path[32];
  struct string_sink sink = string_sink(path, sizeof(path));
  dwarf_format_path(&sink.sink, &frame->place.path);
  for(size_t i = 0; i < NELEM(machinery); i++)
    if(strncmp(path, machinery[i], strlen(machinery[i])) == 0)
      return true;
  return false;
}

static bool
is_starter(const struct dwarf_frame *frame)
{
  for(size_t i = 0; frame->function && i < NELEM(starters); i++)
    if(strcmp(frame->function, starters[i]) == 0)
      return true;
  return false;
}

static void
print_frame(struct printer *p, const struct dwarf_frame *frame, uint32_t pc)
{
  const char *function = frame->function ? frame->function : "??";
  struct sink *text = p->out->text;
  format(text, "  #%d %s", p->number++, function);
  if(frame->place.path.name) {
    format(text, " at ");
    dwarf_format_path(text, &frame->place.path);
    format(text, ":%u\n", frame->place.line);
  } else {
    format(text, " (no source line for address %#x)\n", pc);
  }

  struct json *json = p->out->json;
  if(json) {
    json_open_object(json, NULL);
    json_string(json, "function", function);
    dwarf_format_path(json_open_string(json, "file"), &frame->place.path);
    json_close(json);
    json_number(json, "line", frame->place.line);
    json_number(json, "pc", pc);
    json_close(json);
  }
}

static void
print_frames_at(struct printer *p, uint32_t pc)
{
  struct dwarf_frames frames;
  struct dwarf_frame frame;
  dwarf_frames_at(&frames, &kernel_image()->dwarf, pc);
  while(dwarf_next_frame(&frames, &frame)) {
    p->folding = p->folding && is_machinery(&frame);
    p->reached_start = is_starter(&frame);
    if(!p->folding && !p->reached_start)
      print_frame(p, &frame, pc);
  }
}

static struct printer
begin(const struct trace_output *out, enum trace_start start)
{
  if(out->json)
    json_open_array(out->json, "frames");
  return (struct printer){ .out = out, .folding = start == TRACE_FOLDED };
}

// cut is NULL, or why the trace is not whole.
static void
end(struct printer *p, const char *cut)
{
  if(cut)
    format(p->out->text, "  (trace cut: %s)\n", cut);
  if(p->out->json)
    json_close(p->out->json);
  if(p->out->json && cut)
    json_string(p->out->json, "cut", cut);
}

static bool
read_kernel(struct dwarf_memory *memory UNUSED, uint32_t address, void *to, size_t size)
{
  return peek(to, address, size);
}

void
trace_stack(const struct trace_output *out, const struct dwarf_regs *top, enum trace_start start)
{
  struct printer p = begin(out, start);
  struct dwarf_memory memory = { .read = read_kernel };
  struct dwarf_regs regs = *top;
  enum unwind_status status = UNWIND_OK;
  for(int steps = 0; status == UNWIND_OK && steps < MAX_STEPS; steps++) {
    uint32_t cfa;
    if(regs.value[DW_ESP] < KERNBASE) {
      format(out->text, "  (in user mode at %#x)\n", regs.value[DW_EIP]);
      status = UNWIND_END;
      break;
    }
    print_frames_at(&p, dwarf_frame_pc(&regs));
    status = unwind_step(&kernel_image()->unwind, &memory, &regs, &cfa);
  }
  end(&p, status == UNWIND_END  ? NULL
          : status == UNWIND_OK ? "too many frames"
                                : unwind_status_text(status));
}

// A walk by frame pointers ends of its own accord at a thread's start or at a trap.
static bool
ends_a_walk(uint32_t pc)
{
  struct unwind_rule rule;
  return unwind_find_rule(&kernel_image()->unwind, pc, &rule) == UNWIND_OK &&
         (rule.signal_frame || rule.how[DW_EIP] == UNWIND_UNDEFINED);
}

static bool
in_kernel_text(uint32_t pc)
{
  return pc > (uintptr_t)kernel_begin && pc <= (uintptr_t)text_end;
}

void
trace_callers(const struct trace_output *out, const uint32_t pcs[NCALLERS])
{
  struct printer p = begin(out, TRACE_FOLDED);
  int n = 0;
  for(; n < NCALLERS && in_kernel_text(pcs[n]); n++)
    print_frames_at(&p, pcs[n] - 1);
  if(n > 0 && (p.reached_start || ends_a_walk(pcs[n - 1] - 1)))
    end(&p, NULL);
  else
    end(&p, n == NCALLERS ? "only 10 callers are recorded" : "the chain of saved %ebp is broken");
}
