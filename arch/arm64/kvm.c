/* Why guests exit on arm64: a kind of exception, and for a trap the class in its syndrome. */
#include "arch/kvm.h"

#define EXCEPTION_TRAP 2
#define EXCEPTION_HYP_GONE 0xbadca11
#define SERROR_PENDING 0x80000000U
#define IS_CLASS ((uint64_t)1 << 32)

static const char *const exception_names[] = { "IRQ", "SERROR", "TRAP", "ILLEGAL" };

static const char *const class_names[] = {
	[0x00] = "UNKNOWN",	[0x01] = "WFx",		[0x03] = "CP15_32",
	[0x04] = "CP15_64",	[0x05] = "CP14_MR",	[0x06] = "CP14_LS",
	[0x07] = "FP_ASIMD",	[0x08] = "CP10_ID",	[0x09] = "PAC",
	[0x0c] = "CP14_64",	[0x0d] = "BTI",		[0x0e] = "ILL",
	[0x11] = "SVC32",	[0x12] = "HVC32",	[0x13] = "SMC32",
	[0x15] = "SVC64",	[0x16] = "HVC64",	[0x17] = "SMC64",
	[0x18] = "SYS64",	[0x19] = "SVE",		[0x1a] = "ERET",
	[0x1c] = "FPAC",	[0x1d] = "SME",		[0x1f] = "IMP_DEF",
	[0x20] = "IABT_LOW",	[0x21] = "IABT_CUR",	[0x22] = "PC_ALIGN",
	[0x24] = "DABT_LOW",	[0x25] = "DABT_CUR",	[0x26] = "SP_ALIGN",
	[0x27] = "MOPS",	[0x28] = "FP_EXC32",	[0x2c] = "FP_EXC64",
	[0x2f] = "SERROR",	[0x30] = "BREAKPT_LOW", [0x31] = "BREAKPT_CUR",
	[0x32] = "SOFTSTP_LOW", [0x33] = "SOFTSTP_CUR", [0x34] = "WATCHPT_LOW",
	[0x35] = "WATCHPT_CUR", [0x38] = "BKPT32",	[0x3a] = "VECTOR32",
	[0x3c] = "BRK64",
};

static uint64_t find_reason(uint64_t exception, uint64_t class)
{
	uint32_t code = (uint32_t)exception & ~SERROR_PENDING;

	return code == EXCEPTION_TRAP ? IS_CLASS | (uint32_t) class : code;
}

static const char *find_name(uint64_t reason)
{
	if (reason & IS_CLASS)
		return KVM_NAME_IN(class_names, (uint32_t)reason);
	return reason == EXCEPTION_HYP_GONE ? "HYP_GONE" : KVM_NAME_IN(exception_names, reason);
}

const struct arch_kvm kvm_arm64 = {
	{ "ret", "esr_ec" }, find_reason, find_name, .perf_times_guest = true
};
