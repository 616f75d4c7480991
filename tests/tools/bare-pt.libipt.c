/*
 * bare-pt FILE: libipt's block decoder alone on a recording of one thread, as a measure of speed.
 */
#include <intel-pt.h>
#include <stdio.h>

#include "tests/support/aux_file.h"

int main(int argc, char **argv)
{
	struct aux_file file;
	struct pt_config config;
	struct pt_image_section_cache *sections = pt_iscache_alloc(NULL);
	unsigned long instructions = 0;

	aux_file_read(&file, argv[argc - 1]);
	pt_config_init(&config);
	config.begin = file.data.data;
	config.end = file.data.data + file.data.size;
	config.flags.variant.block.end_on_call = config.flags.variant.block.end_on_jump = 1;

	struct pt_block_decoder *decoder = pt_blk_alloc_decoder(&config);

	space_for_each(mapping, file.space)
		pt_image_add_cached(
			pt_blk_get_image(decoder), sections,
			pt_iscache_add_file(sections, mapping->object->name, mapping->offset,
					    mapping->end - mapping->start, mapping->start),
			NULL);

	int status = pt_blk_sync_forward(decoder);

	while (status >= 0) {
		struct pt_event event;
		struct pt_block block = {};

		status = status & pts_event_pending ? pt_blk_event(decoder, &event, sizeof(event)) :
						      pt_blk_next(decoder, &block, sizeof(block));
		instructions += block.ninsn;
	}
	printf("%lu instructions\n", instructions);
	pt_blk_free_decoder(decoder);
	pt_iscache_free(sections);
	aux_file_deinit(&file);
	return status != -pte_eos;
}
