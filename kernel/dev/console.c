// console.c: the console as a file. input_lock guards all the state here, and reading the devices.
//
// The interrupt handler only queues what is typed. Editing and echo wait for a reader, so text
// that is pasted ahead is treated as the program that gets it wants: read() gives edited lines,
// as in xv6, and readkey() gives bare keys. There is no mode for a program to leave wrong.
#include "kernel/arch/ioapic.h"
#include "kernel/bootargs.h"
#include "kernel/dev/channel.h"
#include "kernel/dev/input.h"
#include "kernel/dev/uart.h"
#include "kernel/fs/file.h"
#include "kernel/hooks.h"
#include "kernel/printf.h"
#include "kernel/proc/signal.h"
#include "kernel/sys/syscall.h"
#include "lib/abi/errno.h"

#define CTRL(letter) ((letter) - '@')

enum { QUEUE_SIZE = 65536, LINE_SIZE = 4096, WRITE_PIECE = 128 };
enum { RUBOUT = 0x7f, INIT_GROUP = 1 };

// With piped=1 the input is a file that the runner sends, and is not echoed. In it, PIPE_ESCAPE
// stands before a PIPE_ESCAPE of the file's own, or before any other byte to mark the end.
enum { PIPE_ESCAPE = 0xff };

static struct spinlock input_lock;
static int foreground = INIT_GROUP;  // the process group that gets the input and Ctrl-C
static bool piped;

static struct {
  uint8_t bytes[QUEUE_SIZE];
  uint32_t added, taken;
  bool stalled;  // it was full, and more may be waiting in a device
  bool after_return, after_escape, ended;
} queue;

static struct {
  char bytes[LINE_SIZE];
  int length, taken;
  bool finished;
} line;

// Ctrl-C asks the foreground job to end. Ctrl-\ gets the shell back whatever the job has done.
static void
interrupt_job(int key)
{
  cprintf("^%c\n", key + '@');
  if(key == CTRL('C')) {
    signal_send(-foreground, SIGINT);
  } else {
    if(foreground != INIT_GROUP)
      signal_send(-foreground, SIGKILL);
    signal_send(-INIT_GROUP, SIGQUIT);
    foreground = INIT_GROUP;
  }
  // What was typed before is dropped. A Ctrl-C takes its place, to show readkey() where that was.
  line.length = line.taken = 0;
  line.finished = false;
  queue.taken = queue.added;
  queue.bytes[queue.added++ % QUEUE_SIZE] = CTRL('C');
}

static void
accept(int c)
{
  bool after_return = queue.after_return, after_escape = queue.after_escape;
  queue.after_return = c == '\r';
  queue.after_escape = piped && c == PIPE_ESCAPE && !after_escape;
  if(after_escape && c != PIPE_ESCAPE)
    queue.ended = true;
  else if(c == CTRL('C') || c == CTRL('\\'))
    interrupt_job(c);
  else if(c == CTRL('P'))
    procdump();
  else if(!queue.after_escape && !(c == '\n' && after_return))
    queue.bytes[queue.added++ % QUEUE_SIZE] = c == '\r' ? '\n' : c;
}

// When the queue is full, bytes are left in the devices. That holds up the sender, and loses none.
static void
receive(void)
{
  for(int c; queue.added - queue.taken < QUEUE_SIZE && (c = input_poll()) >= 0;)
    if(!hook_key(c))
      accept(c);
  queue.stalled = queue.added - queue.taken == QUEUE_SIZE;
  wakeup(&queue);
}

static void
console_interrupt(void)
{
  acquire(&input_lock);
  receive();
  release(&input_lock);
}

// Input comes at the host's pace, so the runner keeps it from a counted run until it is wanted.
static void
ask_for_input(void)
{
  static bool asked;
  if(piped && !asked) {
    struct json json;
    acquire(&console_lock);
    channel_begin(&json, "input");
    channel_end(&json);
    release(&console_lock);
  }
  asked = true;
}

// Wait until the caller is in the foreground and has something to take. False after a signal.
static bool
await_input(bool line_will_do)
{
  ask_for_input();
  while(!signal_pending(myproc())) {
    bool ready = queue.taken != queue.added || queue.ended || (line_will_do && line.finished);
    if(ready && myproc()->group == foreground)
      return true;
    sleep_for(WAIT_INPUT, &queue, &input_lock);
  }
  return false;
}

static int
take_key(void)
{
  if(queue.taken == queue.added)  // the input has ended
    return CTRL('D');
  int key = queue.bytes[queue.taken++ % QUEUE_SIZE];
  if(queue.stalled)
    receive();
  return key;
}

static void
echo(const char *text, size_t length)
{
  if(!piped)
    console_write(text, length);
}

// In UTF-8, a character is one byte and then any that begin with the bits 10.
static void
erase_character(void)
{
  while(line.length > 1 && (line.bytes[line.length - 1] & 0xc0) == 0x80)
    line.length--;
  line.length--;
  echo("\b \b", 3);
}

static void
edit_line(int key)
{
  if(key == '\b' || key == RUBOUT) {
    if(line.length > 0)
      erase_character();
  } else if(key == CTRL('U')) {
    while(line.length > 0)
      erase_character();
  } else if(key == CTRL('D')) {
    line.finished = true;  // if it is empty, the reader sees the end of the file
  } else if(key != CTRL('C')) {
    line.bytes[line.length++] = key;
    echo(&line.bytes[line.length - 1], 1);
    line.finished = key == '\n' || line.length == LINE_SIZE;
  }
}

static int
console_read(uaddr_t dst, int n)
{
  if(n == 0)
    return 0;
  acquire(&input_lock);
  bool ready;
  while((ready = await_input(true)) && !line.finished) {
    edit_line(take_key());
    release(&input_lock);  // let interrupts in during a long paste
    acquire(&input_lock);
  }
  n = ready ? MIN(n, line.length - line.taken) : -EINTR;
  if(ready) {
    copyout(dst, line.bytes + line.taken, n);
    line.taken += n;
    if(line.taken == line.length) {
      line.length = line.taken = 0;
      line.finished = false;
    }
  }
  release(&input_lock);
  return n;
}

// It goes a piece at a time, since interrupts are off while one is written.
static int
console_write_user(uaddr_t src, int n)
{
  char piece[WRITE_PIECE];
  for(int done = 0, part; done < n; done += part) {
    if(myproc()->killed)
      return -EINTR;
    part = MIN(n - done, WRITE_PIECE);
    copyin(piece, src + done, part);
    console_write(piece, part);
  }
  return n;
}

BUILTIN_SYSCALL(readkey)
{
  acquire(&input_lock);
  int key = await_input(false) ? take_key() : -EINTR;
  release(&input_lock);
  return key;
}

BUILTIN_SYSCALL(setforeground)
{
  int group;
  if(argint(0, &group) < 0)
    return -EFAULT;
  if(group <= 0)
    return -EINVAL;
  acquire(&input_lock);
  foreground = group;
  wakeup(&queue);
  release(&input_lock);
  return 0;
}

BUILTIN_SYSCALL(isatty)
{
  struct file *f;
  return argfd(0, NULL, &f) == 0 && file_major(f) == CONSOLE;
}

static void
console_init(void)
{
  initlock(&input_lock, "console input");
  piped = bootarg_is("piped", "1");
  devsw[CONSOLE] = (struct devsw){ console_read, console_write_user };
  ioapic_enable(IRQ_KEYBOARD, console_interrupt);
  ioapic_enable(IRQ_COM1, console_interrupt);
  uart_interrupt_on_input(COM1);
  console_interrupt();  // a byte that is waiting already would raise none
}

ON_BOOT(console_init);
