// list.h: a circular doubly linked list whose links live inside the listed objects.
// The caller provides the locking.
#pragma once

#include <stdbool.h>

#include "lib/macros.h"

struct list {
  struct list *next, *prev;
};

// The initial value of an empty list: struct list l = LIST_INIT(l);
// clang-format off
#define LIST_INIT(head) { &(head), &(head) }
// clang-format on

// Visit each `type *item` that is linked through its field `member`. The body may remove item.
#define list_for_each(item, head, type, member)                                                    \
  for(type *item = container_of((head)->next, type, member), *item##_next;                         \
      item##_next = container_of(item->member.next, type, member), &item->member != (head);        \
      item = item##_next)

static inline void
list_init(struct list *head)
{
  head->next = head->prev = head;
}

static inline bool
list_empty(const struct list *head)
{
  return head->next == head;
}

static inline void
list_append(struct list *head, struct list *link)
{
  link->next = head;
  link->prev = head->prev;
  head->prev->next = link;
  head->prev = link;
}

static inline void
list_remove(struct list *link)
{
  link->prev->next = link->next;
  link->next->prev = link->prev;
}
