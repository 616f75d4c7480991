/* What the user says about a recording. */
#include "lib/model/labels.h"

void labels_deinit(struct labels *labels)
{
	vector_for_each(label, labels) {
		free(label->key);
		free(label->value);
	}
	vector_deinit(labels);
}

bool labels_set(struct labels *labels, struct bytes key, struct bytes value)
{
	AUTO_FREE char *name = bytes_to_string(key);
	size_t at = 0;

	while (at < labels->count && strcmp(labels->items[at].key, name) < 0)
		at++;
	if (at == labels->count || strcmp(labels->items[at].key, name) != 0) {
		if (labels->count == LABELS_MAX)
			return false;
		vector_reserve(labels, labels->count + 1);
		memmove(&labels->items[at + 1], &labels->items[at],
			(labels->count++ - at) * sizeof(struct key_value));
		labels->items[at] = (struct key_value){ .key = TAKE(name) };
	}
	free(labels->items[at].value);
	labels->items[at].value = bytes_to_string(value);
	return true;
}

bool labels_set_all(struct labels *labels, const struct labels *more)
{
	vector_for_each(label, more)
		if (!labels_set(labels, bytes_of_string(label->key), bytes_of_string(label->value)))
			return false;
	return true;
}

const char *labels_get(const struct labels *labels, const char *key)
{
	vector_for_each(label, labels)
		if (!strcmp(label->key, key))
			return label->value;
	return NULL;
}
