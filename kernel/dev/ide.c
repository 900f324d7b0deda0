// ide.c: the first disk of a PCI IDE controller. The controller moves the data by itself (DMA)
// and interrupts when it is done.
//
// request_lock lets one task at a time use the disk. interrupt_lock guards busy and failed,
// which that task shares with the interrupt handler.
#include "kernel/arch/ioapic.h"
#include "kernel/arch/x86.h"
#include "kernel/dev/block.h"
#include "kernel/mm/layout.h"
#include "kernel/printf.h"
#include "kernel/registry.h"
#include "kernel/sync/sleep.h"
#include "kernel/sync/sleeplock.h"
#include "lib/abi/errno.h"

// The disk's ports. COMMAND reads as its status.
#define DATA 0x1f0
#define COUNT 0x1f2
#define ADDRESS 0x1f3  // three ports, a byte each
#define SELECT 0x1f6
#define COMMAND 0x1f7
#define CONTROL 0x3f6

#define SELECT_FIRST_DISK 0xe0
#define CONTROL_NO_INTERRUPTS 0x02
#define STATUS_FAILED 0x21
#define STATUS_HAS_DATA 0x08
#define STATUS_BUSY 0x80
#define READ_DMA 0x25
#define WRITE_DMA 0x35
#define FLUSH_CACHE 0xea
#define IDENTIFY 0xec

// The controller's ports, from dma_base.
#define DMA_COMMAND 0
#define DMA_STATUS 2
#define DMA_TABLE 4

#define DMA_START 0x01
#define DMA_TO_MEMORY 0x08
#define DMA_FAILED 0x02
#define DMA_INTERRUPTED 0x04

// One stretch of memory for the controller. It must not cross a multiple of REGION_LIMIT.
struct region {
  uint32_t address;
  uint16_t size, flags;
};
#define REGION_LIMIT 0x10000
#define LAST_REGION 0x8000

static struct sleeplock request_lock;
static struct region regions[2 * MAX_PIECES] __attribute__((aligned(1024)));
static uint16_t dma_base;

static struct spinlock interrupt_lock;
static bool busy, failed;

static void
ide_interrupt(void)
{
  acquire(&interrupt_lock);
  uint8_t dma_status = inb(dma_base + DMA_STATUS);
  if(busy && (dma_status & DMA_INTERRUPTED)) {
    outb(dma_base + DMA_COMMAND, 0);
    failed = (inb(COMMAND) & STATUS_FAILED) || (dma_status & DMA_FAILED);
    busy = false;
    wakeup(&busy);
  }
  release(&interrupt_lock);
}

// Give the disk a command and sleep until it is done. The caller holds request_lock.
static int
run_command(uint8_t command, uint32_t sector, uint32_t count)
{
  uint8_t direction = command == READ_DMA ? DMA_TO_MEMORY : 0;
  acquire(&interrupt_lock);
  outl(dma_base + DMA_TABLE, V2P(regions));
  outb(dma_base + DMA_COMMAND, direction);
  outb(dma_base + DMA_STATUS, DMA_FAILED | DMA_INTERRUPTED);  // writing these clears them

  // Each port takes two bytes, that of the high half first.
  for(int half = 1; half >= 0; half--) {
    outb(COUNT, count >> 8 * half);
    for(int i = 0; i < 3; i++)
      outb(ADDRESS + i, (uint64_t)sector >> (24 * half + 8 * i));
  }
  outb(COMMAND, command);
  if(count > 0)
    outb(dma_base + DMA_COMMAND, direction | DMA_START);

  for(busy = true; busy;)
    sleep_for(WAIT_DISK, &busy, &interrupt_lock);
  int error = failed ? -EIO : 0;
  release(&interrupt_lock);
  return error;
}

static int
ide_transfer(bool write, uint32_t sector, void *const pieces[], int count, uint32_t size)
{
  acquiresleep(&request_lock);
  int n = 0;
  for(int i = 0; i < count; i++) {
    uint32_t address = V2P(pieces[i]);
    uint32_t first = MIN(size, REGION_LIMIT - address % REGION_LIMIT);
    regions[n++] = (struct region){ .address = address, .size = first };
    if(first < size)
      regions[n++] = (struct region){ .address = address + first, .size = size - first };
  }
  regions[n - 1].flags = LAST_REGION;
  int error = run_command(write ? WRITE_DMA : READ_DMA, sector, count * size / SECTOR_SIZE);
  releasesleep(&request_lock);
  return error;
}

static int
ide_flush(void)
{
  acquiresleep(&request_lock);
  int error = run_command(FLUSH_CACHE, 0, 0);
  releasesleep(&request_lock);
  return error;
}

static struct disk disk = { .transfer = ide_transfer, .flush = ide_flush };

// The port through which one register of a PCI function on bus 0 is read or written.
static uint16_t
pci_register(int function, int offset)
{
  outl(0xcf8, 0x80000000 | function << 8 | offset);
  return 0xcfc;
}

static bool
find_controller(void)
{
  const int command = 0x04, class = 0x08, dma_ports = 0x20;
  const uint32_t ide_with_dma = 0x01018000, may_use_memory = 0x04;
  for(int function = 0; function < 256 && !dma_base; function++) {
    if((inl(pci_register(function, class)) & 0xffff8100) != ide_with_dma)
      continue;
    dma_base = inl(pci_register(function, dma_ports)) & ~3;
    uint16_t port = pci_register(function, command);
    outw(port, inl(port) | may_use_memory);
  }
  return dma_base != 0;
}

// Ask the disk to describe itself. False if there is none, or it is a CD drive.
static bool
identify(uint16_t words[SECTOR_SIZE / 2])
{
  outb(CONTROL, CONTROL_NO_INTERRUPTS);
  outb(SELECT, SELECT_FIRST_DISK);
  outb(COMMAND, IDENTIFY);
  for(int tries = 0; tries < 1000000 && (inb(COMMAND) & STATUS_BUSY); tries++)
    cpu_relax();
  if((inb(COMMAND) & (STATUS_BUSY | STATUS_FAILED | STATUS_HAS_DATA)) != STATUS_HAS_DATA)
    return false;
  insl(DATA, words, SECTOR_SIZE / 4);
  return true;
}

static void
ide_init(void)
{
  uint16_t words[SECTOR_SIZE / 2];
  if(!find_controller() || !identify(words))
    return;
  if(!(words[83] & 1 << 10)) {
    cprintf("clew: the IDE disk is not used: it lacks 48-bit addresses\n");
    return;
  }
  disk.sectors = words[102] || words[103] ? UINT32_MAX : (uint32_t)words[101] << 16 | words[100];
  initsleeplock(&request_lock, "ide request");
  initlock(&interrupt_lock, "ide");
  ioapic_enable(IRQ_IDE, ide_interrupt);
  outb(CONTROL, 0);
}
ON_BOOT(ide_init);

struct disk *
ide_open(void)
{
  return disk.sectors ? &disk : NULL;
}
