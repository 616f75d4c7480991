/* trace-record -x and --probe. */
#include "cmd/record/probes.h"

#define PLACES_MAX 1024 /* that one probe may stand for */

struct error *option_wanted_probe(const char *argument, void *target)
{
	struct probe_list *list = target;

	vector_push(&list->wanted, (struct wanted_probe){ list->file, argument });
	return NULL;
}

struct error *probe_list_resolve(struct probe_list *list, const struct search_paths *paths)
{
	if (list->file && !list->wanted.count)
		return error_new("-x needs a --probe");

	bool file_comes_last = list->wanted.count && !vector_last(&list->wanted).file;

	list->probes.limit = PLACES_MAX;
	vector_for_each(wanted, &list->wanted) {
		const char *file = file_comes_last ? list->file : wanted->file;

		if (wanted == list->wanted.items || wanted->file != wanted[-1].file) {
			vector_push(&list->images, image_create(paths));
			TRY(file ? image_open_user(vector_last(&list->images), file) :
				   image_open_kernel(vector_last(&list->images), paths->vmlinux));
		}
		TRY(probes_add(&list->probes, vector_last(&list->images), wanted->text));
	}
	return probes_check_harmless(&list->probes);
}

void probe_list_deinit(struct probe_list *list)
{
	probes_deinit(&list->probes);
	vector_for_each(image, &list->images)
		image_destroy(*image);
	vector_deinit(&list->images);
	vector_deinit(&list->wanted);
}
