/*
 * The program of the demo recording: it makes up a text, counts its words, ranks them and packs
 * the text. It uses no C library, so that the recording needs this one small binary anywhere.
 */
#include <stddef.h>
#include <stdint.h>

#define TEXT_SIZE (1 << 20)
#define SLOTS (1 << 16)
#define ROUNDS 12

#define FRAME __attribute__((noipa))
#define INLINED inline __attribute__((always_inline))

struct word {
	const char *text;
	uint32_t size, count;
};

static char text[TEXT_SIZE];
static struct word words[SLOTS], spare[SLOTS];
static uint32_t last_seen[SLOTS];
static uint64_t seed = 1;
static volatile size_t result;

static INLINED uint32_t next_random(void)
{
	seed = seed * 6364136223846793005 + 1442695040888963407;
	return (uint32_t)(seed >> 33);
}

FRAME static void make_text(void)
{
	for (size_t i = 0, size = 0; i < TEXT_SIZE; i++) {
		size = size == 5 || next_random() % 6 == 0 ? 0 : size + 1;
		text[i] = size ? "etaoinsr"[next_random() % 8] : ' ';
	}
	text[TEXT_SIZE - 1] = ' ';
}

static INLINED uint32_t hash_text(const char *start, size_t size)
{
	uint32_t hash = 2166136261;

	while (size--)
		hash = (hash ^ (uint8_t)*start++) * 16777619;
	return hash % SLOTS;
}

FRAME static size_t common_prefix(const char *a, const char *b, size_t limit)
{
	size_t size = 0;

	while (size < limit && a[size] == b[size])
		size++;
	return size;
}

FRAME static struct word *find_word(const char *start, uint32_t size)
{
	uint32_t slot = hash_text(start, size);

	while (words[slot].text &&
	       (words[slot].size != size || common_prefix(words[slot].text, start, size) != size))
		slot = (slot + 1) % SLOTS;
	return &words[slot];
}

FRAME static void count_words(void)
{
	for (size_t slot = 0; slot < SLOTS; slot++)
		words[slot].text = NULL, words[slot].count = 0;
	for (uint32_t start = 0, end = 0; end < TEXT_SIZE; end++) {
		if (text[end] != ' ')
			continue;

		struct word *word = find_word(text + start, end - start);

		*word = (struct word){ text + start, end - start, word->count + 1 };
		start = end + 1;
	}
}

FRAME static void merge(struct word *all, size_t middle, size_t count)
{
	for (size_t i = 0, left = 0, right = middle; i < count; i++) {
		int from_left = right == count ||
				(left < middle && all[left].count >= all[right].count);

		spare[i] = all[from_left ? left++ : right++];
	}
	for (size_t i = 0; i < count; i++)
		all[i] = spare[i];
}

FRAME static size_t rank_words(struct word *all, size_t count)
{
	if (count > 1) {
		rank_words(all, count / 2);
		rank_words(all + count / 2, count - count / 2);
		merge(all, count / 2, count);
	}
	return all->count;
}

FRAME static size_t longest_match(uint32_t at)
{
	uint32_t *last = &last_seen[hash_text(text + at, 4)], earlier = *last;

	*last = at;
	return earlier < at ? common_prefix(text + earlier, text + at, TEXT_SIZE - at) : 0;
}

FRAME static size_t pack_text(void)
{
	size_t packed = 0;

	for (uint32_t at = 0; at + 4 < TEXT_SIZE; packed++) {
		size_t match = longest_match(at);

		at += match > 3 ? (uint32_t)match : 1;
	}
	return packed;
}

FRAME int main(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		make_text();
		count_words();
		result = rank_words(words, SLOTS) + pack_text();
	}
	return 0;
}

__asm__(".text\n.globl _start\n.type _start, @function\n"
	"_start: .cfi_startproc\n.cfi_undefined %rip\n"
	"call main\nmov %eax, %edi\nmov $231, %eax\nsyscall\n"
	".cfi_endproc\n.size _start, . - _start\n");
