// lists.c: a list is a cell that holds its last word and names the list before it.
// The validator's caller provides the locking.
#include "kernel/debug/order/lists.h"

#include "lib/macros.h"

enum { BUCKET_BITS = 13, FOREVER = UINT16_MAX };

static struct PACKED cell {
  uint32_t word;
  list_id before;
  list_id next;         // in its bucket, or among the free
  uint16_t references;  // a count that reaches FOREVER stays there
} cells[MAX_CELLS];

static list_id buckets[1 << BUCKET_BITS];
static list_id free_cells, highest;
static int used;

static list_id *
bucket(list_id before, uint32_t word)
{
  return &buckets[(word + before * 0x10001U) * 0x9e3779b1U >> (32 - BUCKET_BITS)];
}

void
list_keep(list_id list)
{
  if(list && cells[list].references < FOREVER)
    cells[list].references++;
}

// The list `before` with one more word, or 0.
static list_id
extend(list_id before, uint32_t word)
{
  list_id *head = bucket(before, word);
  for(list_id id = *head; id; id = cells[id].next)
    if(cells[id].word == word && cells[id].before == before)
      return id;

  list_id id = free_cells;
  if(id)
    free_cells = cells[id].next;
  else if(highest < MAX_CELLS - 1)
    id = ++highest;
  else
    return 0;
  cells[id] = (struct cell){ .word = word, .before = before, .next = *head };
  *head = id;
  list_keep(before);
  used++;
  return id;
}

bool
list_intern(const uint32_t *words, int count, list_id *list)
{
  list_id so_far = 0;
  for(int i = 0; i < count; i++) {
    list_id longer = extend(so_far, words[i]);
    if(!longer) {
      list_keep(so_far);
      list_drop(so_far);  // frees the cells that only this list needed
      *list = 0;
      return false;
    }
    so_far = longer;
  }
  list_keep(so_far);
  *list = so_far;
  return true;
}

void
list_drop(list_id list)
{
  while(list && cells[list].references < FOREVER && --cells[list].references == 0) {
    struct cell *cell = &cells[list];
    list_id *head = bucket(cell->before, cell->word);
    if(*head == list) {
      *head = cell->next;
    } else {
      list_id other = *head;
      while(cells[other].next != list)
        other = cells[other].next;
      cells[other].next = cell->next;
    }
    cell->next = free_cells;
    free_cells = list;
    used--;
    list = cell->before;
  }
}

int
list_read_backwards(list_id list, uint32_t *words, int room)
{
  int count = 0;
  for(; list && count < room; list = cells[list].before)
    words[count++] = cells[list].word;
  return count;
}

int
list_cells_used(void)
{
  return used;
}
