/* Pairs events by the value of a field, whichever threads they happen in. */
#include "lib/span/state.h"

#define OPEN_MAX 262144 /* then the oldest is given up, unless unclosed spans are asked for */
#define NAMESAKES_MAX 64 /* how many open spans of one key are searched for the best match */
#define USER_ADDRESS_MIN 4096
#define USER_ADDRESS_END BIT(57)

struct key {
	uint32_t machine, family;
	bool is_text, is_null;
	bool is_local; /* an address, which means nothing in another process */
	uint64_t number;
	struct bytes text;
};

struct keyed_opening {
	struct opening opening;
	struct key key; /* it owns the text */
	uint64_t process; /* the serial of the leader */
	LIST_ENTRY(keyed_opening) chain;
	TAILQ_ENTRY(keyed_opening) age;
};

/* The open spans by key. It is no TABLE, since that cannot forget a row. */
struct keyed {
	LIST_HEAD(chain, keyed_opening) * chains; /* the newest first */
	size_t chain_count, count;
	TAILQ_HEAD(, keyed_opening) all; /* the oldest first */
};

static struct chain *chain_of(const struct keyed *keyed, const struct key *key)
{
	uint64_t hash = key->is_text ? hash_bytes(key->text.data, key->text.size) : key->number;

	return &keyed->chains[hash_mix(hash_mix(key->family, key->machine), hash) &
			      (keyed->chain_count - 1)];
}

static void grow(struct keyed *keyed)
{
	struct keyed_opening *open;

	free(keyed->chains);
	keyed->chain_count = max(2 * keyed->chain_count, 256);
	keyed->chains = xcalloc(keyed->chain_count, sizeof(*keyed->chains));
	TAILQ_FOREACH(open, &keyed->all, age) {
		struct chain *chain = chain_of(keyed, &open->key);

		LIST_INSERT_HEAD(chain, open, chain);
	}
}

struct keyed *keyed_create(void)
{
	struct keyed *keyed = xnew(struct keyed);

	TAILQ_INIT(&keyed->all);
	grow(keyed);
	return keyed;
}

void keyed_destroy(struct keyed *keyed)
{
	assert(!keyed->count);
	free(keyed->chains);
	free(keyed);
}

static bool read_key(struct spanner *spanner, struct field *field, const struct record *record,
		     const struct span_role *role, struct key *key)
{
	struct value value;

	if (!field_read(field, spanner->model, record, &value))
		return false;
	*key = (struct key){ record->machine->id, role->family, !form_is_number(value.form) };
	if (key->is_text) {
		key->text = value.text;
		return true;
	}
	key->number = value.number.bits;
	key->is_null = value.form == FORM_HEX && !key->number;
	key->is_local = value.form == FORM_HEX && key->number >= USER_ADDRESS_MIN &&
			key->number < USER_ADDRESS_END;
	return true;
}

static bool keys_equal(const struct key *a, const struct key *b)
{
	return a->machine == b->machine && a->family == b->family && a->is_text == b->is_text &&
	       a->number == b->number && bytes_equal(a->text, b->text);
}

/* The newest of the same thread, or else of the same process, or else of all. NULL for none. */
static struct keyed_opening *find(const struct keyed *keyed, const struct key *key,
				  const struct thread *thread)
{
	struct keyed_opening *open, *best = NULL;
	size_t namesakes = 0;

	LIST_FOREACH(open, chain_of(keyed, key), chain) {
		bool is_kin = open->process == thread->leader->serial;

		if (!keys_equal(&open->key, key) || (open->key.is_local && !is_kin))
			continue;
		if (open->opening.record->thread == thread)
			return open;
		if (!best || (is_kin && best->process != open->process))
			best = open;
		if (++namesakes == NAMESAKES_MAX)
			break;
	}
	return best;
}

static void forget(struct keyed *keyed, struct keyed_opening *open)
{
	LIST_REMOVE(open, chain);
	TAILQ_REMOVE(&keyed->all, open, age);
	keyed->count--;
	bytes_free(open->key.text);
	free(open->opening.record);
	free(open);
}

/* An allocation that failed is no leak. */
static void give_up(struct spanner *spanner, struct keyed_opening *open, enum ending ending)
{
	if (open->key.is_null)
		enclosure_close(spanner, open->opening.enclosure, NULL);
	else
		span_give_up(spanner, &open->opening, ending);
	forget(spanner->keyed, open);
}

static void open_span(struct spanner *spanner, const struct record *record,
		      const struct span_role *role, struct key key)
{
	struct keyed *keyed = spanner->keyed;
	struct keyed_opening *open = xnew(struct keyed_opening);

	if (keyed->count == OPEN_MAX && !spanner->plan->keeps_unclosed)
		give_up(spanner, TAILQ_FIRST(&keyed->all), ENDS_UNKNOWN);
	if (keyed->count++ == keyed->chain_count)
		grow(keyed);
	key.text = key.is_text ? bytes_clone(key.text) : key.text;
	*open = (struct keyed_opening){
		{ record_clone(record), enclosure_open(spanner, record, role) },
		key,
		record->thread->leader->serial,
	};

	struct chain *chain = chain_of(keyed, &key);

	LIST_INSERT_HEAD(chain, open, chain);
	TAILQ_INSERT_TAIL(&keyed->all, open, age);
}

static void close_span(struct spanner *spanner, const struct record *record, const struct key *key)
{
	struct keyed_opening *open = find(spanner->keyed, key, record->thread);

	if (!open) {
		spanner->counts.unopened += !key->is_null;
		return;
	}

	struct record span = span_begin(spanner, open->opening.record, record->time);

	annex_add_number(&spanner->annex, "end_tid", FIELD_SIGNED,
			 (uint64_t)(int64_t)record->thread->tid);
	span_end(spanner, &span, ENDS_CLOSED, open->opening.enclosure);
	forget(spanner->keyed, open);
}

/*
 * A call that has a return probe opens as it returns, when the lock is held or the block is known.
 * It closes as it begins, before another thread can take them, unless the key is what it returns.
 */
void keyed_add(struct spanner *spanner, const struct record *record, const struct span_role *role,
	       bool is_call)
{
	struct span_plan *plan = spanner->plan;
	bool closes_on_return = role->kind == ROLE_ENTRY && plan->closing_key.member &&
				!strcmp(plan->closing_key.member, SPAN_RETURN_VALUE);
	struct key key;

	if (role->closes_by_key && is_call == closes_on_return) {
		if (read_key(spanner, &plan->closing_key, record, role, &key))
			close_span(spanner, record, &key);
		else
			spanner->counts.unopened++;
	}
	if (role->opens_by_key && is_call == (role->kind == ROLE_ENTRY)) {
		if (read_key(spanner, &plan->opening_key, record, role, &key))
			open_span(spanner, record, role, key);
		else
			spanner->counts.unclosed++;
	}
}

void keyed_end(struct spanner *spanner, const struct machine *host, enum ending ending)
{
	for (struct keyed_opening *open = TAILQ_FIRST(&spanner->keyed->all), *next; open;
	     open = next) {
		next = TAILQ_NEXT(open, age);
		if (machine_is_among(open->opening.record->machine, host))
			give_up(spanner, open, ending);
	}
}

void keyed_keep(struct spanner *spanner)
{
	struct keyed_opening *open;

	TAILQ_FOREACH(open, &spanner->keyed->all, age)
		model_keep(spanner->model, open->opening.record);
}
