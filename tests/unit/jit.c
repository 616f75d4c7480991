/* JIT code by address and time, from files that are written here by the specification. */
#include "lib/jit/jit.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/jit/jitdump.h"
#include "tests/support/test.h"

#define CODE 0x10000
#define NO_PROCESS (-7)
#define SECOND NSEC_PER_SEC

static void put_header(struct buffer *out, uint64_t flags)
{
	const uint32_t words[] = { 0x4a695444, 1, 40, 62, 0, 7 };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		buffer_put_le32(out, words[i]);
	buffer_put_le64(out, 0);
	buffer_put_le64(out, flags);
}

/* Four bytes of code at CODE. */
static void put_load(struct buffer *out, uint64_t time, const char *name)
{
	const uint64_t words[] = { time, 0, CODE, CODE, 4, time };

	buffer_put_le32(out, 0);
	buffer_put_le32(out, (uint32_t)(8 + sizeof(words) + strlen(name) + 1 + 4));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		buffer_put_le64(out, words[i]);
	buffer_printf(out, "%s%ccode", name, '\0');
}

/*
 * A process that has announced a jitdump, on a machine whose counter ticks four times a nanosecond.
 */
struct world {
	struct model model;
	struct search_paths paths;
	struct jit *jit;
	struct thread *thread;
	struct object *memory;
	int fd;
};

static void world_init(struct world *world, pid_t pid)
{
	const uint64_t time_conv[] = { htole64(10), htole64(256), htole64(SECOND) };

	*world = (struct world){};
	model_init(&world->model);
	CHECK_OK(file_create_scratch(&world->fd));

	struct machine *machine = model_add_machine(&world->model);
	struct utsname host;

	CHECK(!uname(&host));
	machine->hostname = xstrdup(host.nodename);
	machine->release = xstrdup(host.release);
	machine_set_arch(machine, bytes_of_string(host.machine));
	machine->time_conv = bytes_clone(bytes_of(time_conv, sizeof(time_conv)));
	world->jit = jit_create(&world->model, &world->paths);
	world->thread = model_intern_thread(&world->model, machine, pid, pid);
	world->thread->jitdump = xasprintf("/proc/self/fd/%d", world->fd);
	world->memory = model_intern_object(
		&world->model, &(struct object_identity){ machine, OBJECT_JIT, .pid = pid });
}

static void world_deinit(struct world *world)
{
	jit_destroy(world->jit);
	model_deinit(&world->model);
	close(world->fd);
}

/* A name is followed by its NUL in the file. */
static const char *name_at(struct world *world, uint64_t time)
{
	const struct jit_code *code =
		jit_find(world->jit, world->memory, world->thread, time, CODE).code;

	return code ? (const char *)code->name.data : "none";
}

TEST(counter_stamps_are_brought_to_the_recordings_clock)
{
	AUTO_BUFFER struct buffer file = {};
	struct world world;

	world_init(&world, NO_PROCESS);
	put_header(&file, 1);
	put_load(&file, 4 * SECOND, "at 2 s");
	put_load(&file, 8 * SECOND, "at 3 s");
	CHECK_OK(file_write_all(world.fd, buffer_view(&file)));
	CHECK_TEXT("none", name_at(&world, SECOND));
	CHECK_TEXT("at 2 s", name_at(&world, 3 * SECOND - 1));
	CHECK_TEXT("at 3 s", name_at(&world, 3 * SECOND));
	world_deinit(&world);
}

TEST(a_file_that_grows_is_followed_wherever_it_was_cut)
{
	AUTO_BUFFER struct buffer file = {};

	put_header(&file, 1);
	put_load(&file, 4 * SECOND, "early");
	put_load(&file, 8 * SECOND, "late");
	for (size_t cut = 0; cut < file.size; cut++) {
		struct world world;

		world_init(&world, NO_PROCESS);
		CHECK_OK(file_write_all(world.fd, bytes_of(file.data, cut)));
		CHECK(strcmp(name_at(&world, 4 * SECOND), "late") != 0);
		CHECK_OK(file_write_all(world.fd, bytes_of(file.data + cut, file.size - cut)));
		CHECK_TEXT("late", name_at(&world, 5 * SECOND));
		CHECK_EQUAL(0, world.model.notices.totals.count);
		world_deinit(&world);
	}
}

TEST(code_that_a_running_process_has_just_listed_is_found_at_once)
{
	AUTO_BUFFER struct buffer file = {};
	struct world world;

	world_init(&world, getpid());
	put_header(&file, 1);
	CHECK_OK(file_write_all(world.fd, buffer_view(&file)));
	CHECK_TEXT("none", name_at(&world, 2 * SECOND));
	file.size = 0;
	put_load(&file, 4 * SECOND, "new");
	CHECK_OK(file_write_all(world.fd, buffer_view(&file)));
	CHECK_TEXT("new", name_at(&world, 2 * SECOND + 1));
	world_deinit(&world);
}

TEST(unwinding_data_and_instructions_belong_to_the_next_code_alone)
{
	const uint64_t unwinding[] = { 0, 8, 3, 8 };
	AUTO_BUFFER struct buffer file = {};
	struct jitdump dump = {};

	buffer_put_le32(&file, 4);
	buffer_put_le32(&file, 8 + sizeof(unwinding) + 8);
	for (size_t i = 0; i < ARRAY_SIZE(unwinding); i++)
		buffer_put_le64(&file, unwinding[i]);
	buffer_put_string(&file, "framehdr");
	put_load(&file, SECOND, "with");
	put_load(&file, 2 * SECOND, "without");
	CHECK_OK(jitdump_parse_records(&dump, buffer_view(&file)));

	const struct jit_code *code = jit_codes_find(&dump.codes, CODE, SECOND).code;

	CHECK(bytes_equal(bytes_of_string("frame"), code->eh_frame));
	CHECK(bytes_equal(bytes_of_string("hdr"), code->eh_frame_hdr));
	CHECK(bytes_equal(bytes_of_string("code"), code->instructions));
	CHECK_EQUAL(CODE + 8, jit_code_eh_frame_address(code));
	CHECK_EQUAL(0, jit_codes_find(&dump.codes, CODE, 2 * SECOND).code->eh_frame.size);
	jitdump_deinit(&dump);
}

TEST(an_answer_stands_for_all_of_its_span)
{
	struct jit_codes codes = {};

	for (uint32_t i = 1; i <= 200; i++) {
		uint64_t from = test_random_below(20 * SECOND);

		jit_codes_add(&codes,
			      &(struct jit_code){ test_random_below(1000), test_random_below(50),
						  from, i % 3 ? JIT_FOR_EVER : from + SECOND, i });
	}
	for (int i = 0; i < 10000; i++) {
		uint64_t address = test_random_below(1000), time = test_random_below(20 * SECOND);
		struct jit_match match = jit_codes_find(&codes, address, time);

		CHECK(match.from <= time && time < match.until);
		CHECK(match.code == jit_codes_find(&codes, address, match.from).code);
		CHECK(match.code == jit_codes_find(&codes, address, match.until - 1).code);
	}
	jit_codes_deinit(&codes);
}
