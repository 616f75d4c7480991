/* bare-etm FILE: OpenCSD alone on a recording of one thread in ETMv4, as a measure of speed. */
#include <opencsd/c_api/opencsd_c_api.h>
#include <stdio.h>

#include "lib/base/file.h"
#include "lib/hwtrace/coresight/tracers.h"
#include "tests/support/aux_file.h"

static ocsd_datapath_resp_t count(const void *total, const ocsd_trc_index_t index, const uint8_t id,
				  const ocsd_generic_trace_elem *element)
{
	if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE)
		*(unsigned long *)total += element->num_instr_range;
	return OCSD_RESP_CONT;
}

int main(int argc, char **argv)
{
	struct aux_file file;
	struct tracers tracers = {};
	AUTO_BUFFER struct buffer image = {};
	unsigned long instructions = 0;
	uint32_t pmu, used;
	unsigned char id;

	aux_file_read(&file, argv[argc - 1]);

	struct cursor info = cursor_over(buffer_view(&file.info), 0, false);
	const struct mapping *code = space_next(file.space, 0);

	cursor_skip(&info, 8);
	REQUIRE(!tracers_read(&tracers, &info, &pmu));
	REQUIRE(!file_read(code->object->name, &image));
	REQUIRE(tracers.all.count);

	const struct tracer *tracer = tracers.all.items;
	ocsd_etmv4_cfg config = { tracer->id0,
				  tracer->id1,
				  tracer->id2,
				  tracer->id8,
				  .reg_configr = tracer->config,
				  .reg_traceidr = tracer->trace_id,
				  ARCH_V8,
				  profile_CortexA };
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED,
						      OCSD_DFRMTR_FRAME_MEM_ALIGN);

	REQUIRE(!ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV4I, OCSD_CREATE_FLG_FULL_DECODER,
					&config, &id));
	REQUIRE(!ocsd_dt_set_gen_elem_outfn(tree, count, &instructions));
	REQUIRE(!ocsd_dt_add_buffer_mem_acc(tree, code->start, OCSD_MEM_SPACE_ANY,
					    image.data + code->offset,
					    (uint32_t)(code->end - code->start)));
	ocsd_dt_process_data(tree, OCSD_OP_DATA, 0, (uint32_t)file.data.size, file.data.data,
			     &used);
	ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
	printf("%lu instructions\n", instructions);
	REQUIRE(used == file.data.size);
	ocsd_destroy_dcd_tree(tree);
	tracers_release(&tracers);
	aux_file_deinit(&file);
	return 0;
}
