// generate.c: code for statements, functions and handlers, and the image that holds it all.
#include "lib/stap/compiler/emit.h"

struct loop_labels {
  struct label top, next, end;
  struct label *catcher;  // as it is outside the loop's body
};

static void statement(struct generator *g, struct node *n);

static void
step(struct generator *g, struct node *n)
{
  stap_emit(g, STAP_OP_STEP, n->token, NULL, 0);
}

static void
jump_unless(struct generator *g, struct node *condition, struct label *label)
{
  struct registers mark = g->used;
  stap_emit_jump(g, STAP_OP_IF_ZERO, label, stap_value(g, condition, 0));
  g->used = mark;
}

static void
if_statement(struct generator *g, struct node *n)
{
  int known = stap_known(g, n->a);
  if(known >= 0) {
    statement(g, known ? n->b : n->c);
    return;
  }
  struct label otherwise = { 0 }, end = { 0 };
  jump_unless(g, n->a, &otherwise);
  statement(g, n->b);
  if(n->c)
    stap_emit_jump(g, STAP_OP_JUMP, &end, 0);
  stap_place(g, &otherwise);
  statement(g, n->c);
  stap_place(g, &end);
}

static void
start_loop(struct generator *g, struct node *n, struct loop_labels *loop)
{
  *loop = (struct loop_labels){ .catcher = g->catcher };
  stap_place(g, &loop->top);
  step(g, n);
}

static void
finish_loop(struct generator *g, struct node *n, struct loop_labels *loop, struct node *increment)
{
  struct loop_labels *outer = g->loop;
  g->loop = loop;
  statement(g, n->d);
  g->loop = outer;
  stap_place(g, &loop->next);
  stap_discard(g, increment);
  stap_emit_jump(g, STAP_OP_JUMP, &loop->top, 0);
  stap_place(g, &loop->end);
}

static void
for_statement(struct generator *g, struct node *n)
{
  struct loop_labels loop;
  stap_discard(g, n->a);
  start_loop(g, n, &loop);
  if(n->b)
    jump_unless(g, n->b, &loop.end);
  finish_loop(g, n, &loop, n->c);
}

// Leave the loop if `count` is not below `limit`, or else add one to it.
static void
count_up_to(struct generator *g, uint32_t count, uint32_t limit, struct loop_labels *loop)
{
  uint32_t below = stap_temporary(g, STAP_LONG);
  EMIT(g, LT, NULL, below, count, limit);
  stap_emit_jump(g, STAP_OP_IF_ZERO, &loop->end, below);
  EMIT(g, ADD, NULL, count, count, stap_number(g, 1));
}

// The array's keys, or a wildcard for each if n has none.
static void
push_slice(struct generator *g, struct node *n, bool pinned, struct operands *o)
{
  stap_values(g, n->list, pinned, o);
  for(int key = 0; !n->list && key < n->variable->arity; key++)
    stap_push(o, 0);
}

static void
foreach_statement(struct generator *g, struct node *n)
{
  bool histogram = n->b->kind == N_HISTOGRAM;
  struct node *array = histogram ? n->b->a : n->b;
  uint32_t cursor = stap_move(g, stap_temporary(g, STAP_LONG), stap_number(g, 0));
  struct operands *o = NEW(g->c, struct operands);
  *o = (struct operands){ histogram ? 3 : 2, { array->variable->index, cursor } };
  push_slice(g, array, true, o);
  uint32_t limit = n->c ? stap_value(g, n->c, stap_temporary(g, STAP_LONG)) : 0;
  uint32_t count = n->c ? stap_move(g, stap_temporary(g, STAP_LONG), stap_number(g, 0)) : 0;
  if(n->number)
    EMIT(g, SORT, array->token, array->variable->index, n->op, stap_number(g, n->number));

  struct loop_labels loop;
  start_loop(g, n, &loop);
  if(limit)
    count_up_to(g, count, limit, &loop);
  if(histogram) {
    count_up_to(g, cursor, stap_number(g, array->variable->info.buckets), &loop);
    o->operand[2] = stap_variable(g, n->list->variable);
    EMIT(g, SUB, NULL, o->operand[2], cursor, stap_number(g, 1));
    o->operand[1] = n->a ? stap_variable(g, n->a->variable) : stap_temporary(g, STAP_LONG);
    stap_emit(g, STAP_OP_BUCKET, array->token, o->operand, o->count);
  } else {
    stap_emit(g, STAP_OP_ADVANCE, array->token, o->operand, o->count);
    stap_emit_jump(g, STAP_OP_IF_ZERO, &loop.end, cursor);
    o->count = 2;
    stap_push(o, n->a ? stap_variable(g, n->a->variable) : 0);
    for_each_node(key, n->list)
      stap_push(o, stap_variable(g, key->variable));
    stap_emit(g, STAP_OP_ENTRY, array->token, o->operand, o->count);
  }
  finish_loop(g, n, &loop, NULL);
}

static void
try_statement(struct generator *g, struct node *n)
{
  struct label catcher = { 0 }, end = { 0 }, *outer = g->catcher;
  g->catcher = &catcher;
  stap_emit_jump(g, STAP_OP_TRY, &catcher, 0);
  statement(g, n->a);
  g->catcher = outer;
  stap_emit_jump(g, STAP_OP_TRY, outer, 0);
  stap_emit_jump(g, STAP_OP_JUMP, &end, 0);
  stap_place(g, &catcher);
  step(g, n);
  stap_emit_jump(g, STAP_OP_TRY, outer, 0);
  uint32_t message = n->b ? stap_variable(g, n->b->variable) : 0;
  if(message)
    EMIT(g, CAUGHT, NULL, message);
  statement(g, n->c);
  stap_place(g, &end);
}

static void
delete_statement(struct generator *g, struct node *n)
{
  struct variable *v = n->variable;
  if(v->arity <= 0 && v->info.type != STAP_STATS) {
    stap_move(g, stap_variable(g, v), stap_zero(g, stap_cell_type(&v->cell)));
    return;
  }
  struct operands *o = NEW(g->c, struct operands);
  stap_push(o, v->index);
  push_slice(g, n, false, o);
  stap_emit(g, STAP_OP_DELETE, n->token, o->operand, o->count);
}

// In a function, `next` hands the call to the next function of that name.
static void
next_statement(struct generator *g, struct node *n)
{
  struct function *f = g->function;
  if(f->is_handler) {
    stap_emit(g, STAP_OP_STOP, NULL, NULL, 0);
    return;
  }
  stap_emit_jump(g, STAP_OP_TRY, NULL, 0);
  if(!f->fallback) {
    EMIT(g, ERROR, n->token, stap_literal_text(g, "all functions exhausted"));
    return;
  }
  enum stap_type type = stap_cell_type(&f->result);
  g->originals[0] = f->fallback->index;
  g->originals[1] = type ? stap_temporary(g, type) : 0;
  stap_emit(g, STAP_OP_CALL, n->token, g->originals, 2 + f->nparameters);
  EMIT(g, RETURN, NULL, g->originals[1]);
}

static void
statement(struct generator *g, struct node *n)
{
  if(!n)
    return;
  struct registers mark = g->used;
  if(n->kind != N_BLOCK)
    step(g, n);
  switch(n->kind) {
  case N_BLOCK:
    for_each_node(inner, n->list)
      statement(g, inner);
    break;
  case N_IF:
    if_statement(g, n);
    break;
  case N_FOR:
    for_statement(g, n);
    break;
  case N_FOREACH:
    foreach_statement(g, n);
    break;
  case N_TRY:
    try_statement(g, n);
    break;
  case N_DELETE:
    delete_statement(g, n->a);
    break;
  case N_RETURN: {
    uint32_t value = n->a ? stap_value(g, n->a, 0) : 0;
    EMIT(g, RETURN, NULL, value);
    break;
  }
  case N_NEXT:
    next_statement(g, n);
    break;
  case N_BREAK:
  case N_CONTINUE:
    if(g->catcher != g->loop->catcher)
      stap_emit_jump(g, STAP_OP_TRY, g->loop->catcher, 0);
    stap_emit_jump(g, STAP_OP_JUMP, n->kind == N_BREAK ? &g->loop->end : &g->loop->next, 0);
    break;
  default:
    stap_discard(g, n->a);
  }
  g->used = mark;
}

// Gives the locals their registers and zeros. Returns the function's number.
static uint32_t
start_function(struct generator *g, struct function *f)
{
  struct stap_function_info info = { stap_pc(g), stap_cell_type(&f->result) };
  stap_append(g->c, &g->functions, &info, sizeof(info));
  g->function = f;
  g->used = (struct registers){ 0 };
  g->locked = false;
  if(!f->is_handler)
    stap_emit(g, STAP_OP_STEP, f->token, NULL, 0);
  for(struct variable *v = f->locals; v; v = v->next) {
    v->index = stap_temporary(g, stap_cell_type(&v->cell));
    if(!v->is_parameter)
      stap_move(g, v->index, stap_zero(g, stap_cell_type(&v->cell)));
  }
  return g->header.nfunctions++;
}

static void
generate_function(struct generator *g, struct function *f)
{
  start_function(g, f);
  g->originals = stap_new(g->c, (2 + f->nparameters) * sizeof(uint32_t));
  uint32_t *original = g->originals + 2;
  for(struct variable *v = f->locals; f->fallback && v && v->is_parameter; v = v->next)
    *original++ = stap_move(g, stap_temporary(g, stap_cell_type(&v->cell)), v->index);
  statement(g, f->body);
  EMIT(g, RETURN, NULL, stap_zero(g, stap_cell_type(&f->result)));
}

// The code that runs when a function is called, to work out what its return probe will need.
static uint32_t
generate_saving(struct generator *g, struct handler *h)
{
  uint32_t function = start_function(g, &h->function);
  g->event = STAP_SAVE;
  for(uint32_t n = 0; n < g->nsaved; n++) {
    struct registers mark = g->used;
    uint32_t value = stap_value(g, g->saved[n], 0);
    EMIT(g, SAVE, NULL, g->slots[n], value);
    g->used = mark;
  }
  stap_emit(g, STAP_OP_STOP, NULL, NULL, 0);
  return function;
}

static void
add_probe(struct generator *g, struct handler *h, struct site *site, enum stap_event event,
          uint32_t function)
{
  const char *point = site ? stap_site_point(g->c, h, site) : h->point;
  const char *names[] = { point, h->name ? h->name : point, site ? site->name : "" };
  struct stap_probe_info info = { .parameter = site ? site->address : (uint64_t)h->parameter,
                                  .spread = h->spread,
                                  .event = event,
                                  .function = function };
  for(size_t n = 0; n < NELEM(names); n++)
    info.names[n] = STAP_INDEX(stap_literal_text(g, names[n]));
  stap_append(g->c, &g->probes, &info, sizeof(info));
  g->header.nprobes++;
}

// The sites of a glob share one copy of the code, unless it reads their variables.
static void
generate_handler(struct generator *g, struct handler *h)
{
  uint32_t function = 0, saving = 0;
  for(uint32_t n = 0; n < MAX(h->nsites, 1); n++) {
    struct site *site = h->nsites ? h->sites[n] : NULL;
    if(n == 0 || g->specific) {
      g->site = site;
      g->event = h->event;
      g->specific = false;
      g->nsaved = 0;
      g->saved_used = (struct registers){ 0 };
      function = start_function(g, &h->function);
      statement(g, h->function.body);
      stap_emit(g, STAP_OP_STOP, NULL, NULL, 0);
      saving = g->nsaved ? generate_saving(g, h) : 0;
    }
    if(g->nsaved)
      add_probe(g, h, site, STAP_SAVE, saving);
    add_probe(g, h, site, h->event, function);
  }
}

// begin(N) and end(N) run in the order of N, and otherwise as they were written.
static void
sort_handlers(struct compiler *c)
{
  struct handler *sorted = NULL;
  for(struct handler *h = c->handlers, *next; h; h = next) {
    struct handler **link = &sorted;
    while(*link && (h->event > STAP_ON_ERROR ||
                    ((*link)->event <= STAP_ON_ERROR && (*link)->parameter <= h->parameter)))
      link = &(*link)->next;
    next = h->next;
    h->next = *link;
    *link = h;
  }
  c->handlers = sorted;
}

static void
add_global(struct generator *g, struct variable *v)
{
  v->info.type = stap_cell_type(&v->cell);
  v->info.arity = v->arity = MAX(v->arity, 0);
  for(int key = 0; key < v->arity; key++)
    v->info.string_keys |= (uint32_t)(stap_cell_type(&v->keys[key]) == STAP_STRING) << key;
  if(v->initial && v->info.type == STAP_STRING)
    v->info.initial = STAP_INDEX(stap_literal_text(g, v->initial->token->symbol->text));
  else if(v->initial)
    v->info.initial = v->initial->number;
  stap_append(g->c, &g->globals, &v->info, sizeof(v->info));
}

void
stap_generate(struct compiler *c, struct stap_job *job)
{
  struct generator *g = NEW(c, struct generator);
  g->c = c;
  g->event = STAP_NEVER;
  stap_append(c, &g->text, "", 1);
  stap_emit(g, STAP_OP_STOP, NULL, NULL, 0);
  for(uint32_t n = 0; n < c->nglobals; n++)
    add_global(g, c->globals[n]);
  for(struct function *f = c->functions; f; f = f->next)
    generate_function(g, f);
  sort_handlers(c);
  for(struct handler *h = c->handlers; h; h = h->next) {
    generate_handler(g, h);
    job->needs_kernel |= h->event > STAP_ON_ERROR && h->event != STAP_NEVER;
  }

  struct stap_header *header = &g->header;
  header->magic = STAP_MAGIC;
  memcpy(header->limits, c->limits, sizeof(c->limits));
  header->nnumbers = g->numbers.size / sizeof(int64_t);
  header->nglobals = c->nglobals;
  header->nwords = stap_pc(g);
  header->ntext = g->text.size;
  const struct buffer parts[] = { { (char *)header, sizeof(*header), 0 },
                                  g->numbers,
                                  g->globals,
                                  g->probes,
                                  g->functions,
                                  g->code,
                                  g->text };
  for(size_t n = 0; n < NELEM(parts); n++)
    job->size += parts[n].size;
  char *image = job->image = stap_new(c, job->size);
  for(size_t n = 0; n < NELEM(parts); image += parts[n++].size) {
    if(parts[n].size)
      memcpy(image, parts[n].data, parts[n].size);
  }
}
