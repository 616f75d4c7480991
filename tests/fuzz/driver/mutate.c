/*
 * Runs a fuzz target without libFuzzer: on each file, and on the same mutations of it every time.
 * usage: TARGET MUTATIONS FILE...
 */
#include <stdio.h>

#include "lib/base/file.h"
#include "lib/base/hash.h"
#include "tests/fuzz/fuzz.h"

static size_t random_below(size_t limit)
{
	static uint64_t counter;

	return hash_mix(hash_mix(hash_mix(0, ++counter), 1), 2) % limit;
}

static void mutate(struct buffer *input)
{
	static const uint8_t edges[] = { 0, 1, 0x7f, 0x80, 0xff };
	size_t at = random_below(input->size), from = random_below(input->size);
	size_t room = input->size - max(at, from), size = 1 + random_below(min(room, 8));

	switch (random_below(5)) {
	case 0: input->data[at] ^= (uint8_t)BIT(random_below(8)); break;
	case 1: memset(input->data + at, edges[random_below(sizeof(edges))], size); break;
	case 2: memmove(input->data + at, input->data + from, size); break;
	case 3: input->data[at] = (uint8_t)random_below(256); break;
	default:
		memmove(input->data + at, input->data + at + size, input->size - at - size);
		input->size -= size;
	}
}

/* A block of the exact size lets AddressSanitizer see a read past its end. */
static void run(struct bytes input)
{
	AUTO_FREE uint8_t *exact = xmalloc(input.size);

	LLVMFuzzerTestOneInput(input.size ? memcpy(exact, input.data, input.size) : exact,
			       input.size);
}

int main(int argc, char **argv)
{
	long mutations = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
	size_t runs = 0;

	for (int i = 2; i < argc; i++) {
		AUTO_BUFFER struct buffer seed = {}, input = {};
		struct error *error = file_read(argv[i], &seed);

		if (error) {
			fprintf(stderr, "%s\n", error->message);
			return EXIT_FAILURE;
		}
		for (long round = 0; round <= mutations; round++, runs++) {
			input.size = 0;
			buffer_put_bytes(&input, buffer_view(&seed));
			for (size_t changes = round ? 1 + random_below(4) : 0;
			     changes && input.size; changes--)
				mutate(&input);
			run(buffer_view(&input));
		}
	}
	printf("%zu inputs\n", runs);
	return runs ? EXIT_SUCCESS : EXIT_FAILURE;
}
