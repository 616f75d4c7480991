/* Runs a program one instruction at a time. */
#include "tests/tools/make-trace/run.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/text.h"
#include "lib/binary/elf_file.h"
#include "lib/disasm/disasm.h"

#define X86_REGISTERS 27
#define X86_IP 16

void run_deinit(struct run *run)
{
	vector_for_each(region, &run->regions)
		free(region->path);
	vector_deinit(&run->regions);
	vector_deinit(&run->all);
}

static struct error *read_regions(struct run *run, pid_t pid)
{
	AUTO_FREE char *path = xasprintf("/proc/%d/maps", pid);
	AUTO_BUFFER struct buffer maps = {};

	TRY(file_read(path, &maps));
	while (run->regions.count)
		free(vector_pop(&run->regions).path);
	for (char *rest = buffer_string(&maps), *line; (line = strsep(&rest, "\n"));) {
		if (!strstr(line, " r-xp ") || !strpbrk(line, "/["))
			continue;

		struct region region = { .path = xstrdup(strpbrk(line, "/[")) };

		region.start = strtoull(line, &line, 16);
		region.end = strtoull(line + 1, &line, 16);
		region.offset = strtoull(line + strlen(" r-xp "), NULL, 16);
		vector_push(&run->regions, region);
	}
	return NULL;
}

static struct error *add_x86(struct run *run, pid_t pid, int memory)
{
	static const enum kind kinds[X86_SET_CR3 + 1] = {
		[X86_CONDITIONAL] = CONDITIONAL, [X86_JUMP] = JUMP,	  [X86_CALL] = CALL,
		[X86_RETURN] = RETURN,		 [X86_SYSCALL] = SYSCALL,
	};
	uint64_t registers[X86_REGISTERS] = {};
	uint8_t code[X86_INSTRUCTION_SIZE_MAX];
	struct x86_instruction instruction;

	if (ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS,
		   &(struct iovec){ registers, sizeof(registers) }))
		return error_errno("ptrace");

	uint64_t ip = registers[X86_IP];
	ssize_t size = pread(memory, code, sizeof(code), (off_t)ip);

	if (size <= 0 || !disasm_decode(bytes_of(code, (size_t)size), 64, ip, &instruction))
		return error_new("cannot read an instruction");
	/* A repeated string instruction stops after each round. */
	if (!run->all.count || vector_last(&run->all).address != ip)
		vector_push(&run->all,
			    (struct executed){ ip, kinds[instruction.flow], instruction.size,
					       instruction.is_direct });
	return instruction.flow == X86_SYSCALL ? read_regions(run, pid) : NULL;
}

struct error *run_x86(struct run *run, char **command)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		if (!ptrace(PTRACE_TRACEME, 0, NULL, NULL))
			execvp(command[0], command);
		_exit(127);
	}
	if (pid < 0 || waitpid(pid, &status, 0) < 0 || !WIFSTOPPED(status))
		return error_new("cannot start %s under ptrace", command[0]);

	AUTO_FREE char *path = xasprintf("/proc/%d/mem", pid);
	AUTO_CLOSE int memory = open(path, O_RDONLY);

	ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_EXITKILL);
	while (WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP) {
		TRY(add_x86(run, pid, memory));
		if (ptrace(PTRACE_SINGLESTEP, pid, NULL, NULL) || waitpid(pid, &status, 0) < 0)
			return error_errno("ptrace");
	}
	return WIFEXITED(status) ? NULL : error_new("%s got a signal", command[0]);
}

static struct executed classify_arm64(uint64_t address, uint32_t word)
{
	static const struct {
		uint32_t mask, value;
		enum kind kind;
		bool is_direct;
	} patterns[] = {
		{ 0xfc000000, 0x14000000, JUMP, true }, /* b */
		{ 0xfc000000, 0x94000000, CALL, true }, /* bl */
		{ 0xff000010, 0x54000000, CONDITIONAL, true }, /* b.cond */
		{ 0x7c000000, 0x34000000, CONDITIONAL, true }, /* cbz, cbnz, tbz, tbnz */
		{ 0xfffffc1f, 0xd61f0000, JUMP }, /* br */
		{ 0xfffffc1f, 0xd63f0000, CALL }, /* blr */
		{ 0xfffffc1f, 0xd65f0000, RETURN },
		{ 0xffe0001f, 0xd4000001, SYSCALL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if ((word & patterns[i].mask) == patterns[i].value)
			return (struct executed){ address, patterns[i].kind, 4,
						  patterns[i].is_direct };
	return (struct executed){ address, PLAIN, 4 };
}

/* A line of the log is "Trace 0: HOST [BASE/ADDRESS/FLAGS/FLAGS] SYMBOL". */
static struct error *read_qemu_log(struct run *run, struct bytes log, struct bytes image)
{
	const struct region *code = run->regions.items;

	for (struct bytes line; text_next_line(&log, &line);) {
		const uint8_t *slash = memchr(line.data, '/', line.size);
		uint64_t address = slash ? strtoull((const char *)slash + 1, NULL, 16) : 0;

		if (!code || address < code->start ||
		    address - code->start + code->offset + 4 > image.size)
			return error_new("qemu logged: %.*s", BYTES_ARG(line));
		vector_push(&run->all,
			    classify_arm64(address, load_le32(image.data + address - code->start +
							      code->offset)));
	}
	return run->all.count ? NULL : error_new("qemu-aarch64 ran nothing");
}

struct error *run_arm64(struct run *run, char *program)
{
	AUTO_BUFFER struct buffer log = {}, image = {};
	AUTO_CLOSE int fd = -1;
	GElf_Phdr header;

	TRY(file_read(program, &image));
	TRY(file_create_scratch(&fd));

	struct elf_file *file = elf_file_open(program);

	for (int i = 0; file && gelf_getphdr(file->elf, i, &header); i++)
		if (header.p_type == PT_LOAD && (header.p_flags & PF_X))
			vector_push(&run->regions,
				    (struct region){ header.p_vaddr,
						     header.p_vaddr + header.p_filesz,
						     header.p_offset, realpath(program, NULL) });
	elf_file_close(file);

	pid_t pid = fork();

	if (!pid) {
		dup2(fd, STDERR_FILENO);
		execlp("qemu-aarch64", "qemu-aarch64", "-singlestep", "-d", "exec,nochain", program,
		       NULL);
		_exit(127);
	}
	waitpid(pid, NULL, 0);
	lseek(fd, 0, SEEK_SET);
	TRY(file_read_fd(fd, &log));
	return read_qemu_log(run, buffer_view(&log), buffer_view(&image));
}
