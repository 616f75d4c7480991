/* Intel PT packets as text, in the terms of Intel's manual and of perf. */
#include <inttypes.h>

#include "lib/hwtrace/pt/packet.h"

static const char *const names[] = {
	[ppt_pad] = "PAD",	   [ppt_psb] = "PSB",	[ppt_psbend] = "PSBEND",
	[ppt_fup] = "FUP",	   [ppt_tip] = "TIP",	[ppt_tip_pge] = "TIP.PGE",
	[ppt_tip_pgd] = "TIP.PGD", [ppt_tnt_8] = "TNT", [ppt_tnt_64] = "TNT",
	[ppt_mode] = "MODE",	   [ppt_pip] = "PIP",	[ppt_vmcs] = "VMCS",
	[ppt_cbr] = "CBR",	   [ppt_tsc] = "TSC",	[ppt_tma] = "TMA",
	[ppt_mtc] = "MTC",	   [ppt_cyc] = "CYC",	[ppt_stop] = "TraceSTOP",
	[ppt_ovf] = "OVF",	   [ppt_mnt] = "MNT",	[ppt_exstop] = "EXSTOP",
	[ppt_mwait] = "MWAIT",	   [ppt_pwre] = "PWRE", [ppt_pwrx] = "PWRX",
	[ppt_ptw] = "PTWRITE",
};

static void put_bits(const struct pt_packet_tnt *tnt, struct buffer *out)
{
	buffer_put_byte(out, ' ');
	for (unsigned int i = tnt->bit_size; i--;)
		buffer_put_byte(out, tnt->payload >> i & 1 ? 'T' : 'N');
	buffer_printf(out, " (%u)", tnt->bit_size);
}

static void put_mode(const struct pt_packet_mode *mode, struct buffer *out)
{
	if (mode->leaf == pt_mol_tsx)
		buffer_printf(out, ".TSX TXAbort:%d InTX:%d", mode->bits.tsx.abrt,
			      mode->bits.tsx.intx);
	else
		buffer_printf(out, ".Exec %d",
			      mode->bits.exec.csl ? 64 :
			      mode->bits.exec.csd ? 32 :
						    16);
}

static void put_number(uint64_t number, struct buffer *out)
{
	buffer_put_string(out, " 0x");
	buffer_put_hex(out, number, 0);
}

static void put_known(const struct pt_packet *packet, struct buffer *out)
{
	const typeof(packet->payload) *is = &packet->payload;

	buffer_put_string(out, packet->type < ARRAY_SIZE(names) && names[packet->type] ?
				       names[packet->type] :
				       "bad packet");
	switch (packet->type) {
	case ppt_fup:
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
		if (is->ip.ipc == pt_ipc_suppressed)
			buffer_put_string(out, " no ip");
		else
			put_number(is->ip.ip, out);
		break;
	case ppt_tnt_8:
	case ppt_tnt_64: put_bits(&is->tnt, out); break;
	case ppt_mode: put_mode(&is->mode, out); break;
	case ppt_pip: buffer_printf(out, " 0x%" PRIx64 " (NR=%d)", is->pip.cr3, is->pip.nr); break;
	case ppt_vmcs: put_number(is->vmcs.base, out); break;
	case ppt_cbr: put_number(is->cbr.ratio, out); break;
	case ppt_tsc: put_number(is->tsc.tsc, out); break;
	case ppt_tma: buffer_printf(out, " CTC 0x%x FC 0x%x", is->tma.ctc, is->tma.fc); break;
	case ppt_mtc: put_number(is->mtc.ctc, out); break;
	case ppt_cyc: put_number(is->cyc.value, out); break;
	case ppt_mnt: put_number(is->mnt.payload, out); break;
	case ppt_exstop: buffer_printf(out, " IP:%d", is->exstop.ip); break;
	case ppt_mwait:
		buffer_printf(out, " Hints 0x%x Extensions 0x%x", is->mwait.hints, is->mwait.ext);
		break;
	case ppt_pwre:
		buffer_printf(out, " HW:%d CState:%u Sub-CState:%u", is->pwre.hw, is->pwre.state,
			      is->pwre.sub_state);
		break;
	case ppt_pwrx:
		buffer_printf(out, " Last CState:%u Deepest CState:%u", is->pwrx.last,
			      is->pwrx.deepest);
		break;
	case ppt_ptw:
		buffer_printf(out, " 0x%" PRIx64 " IP:%d", is->ptw.payload, is->ptw.ip);
		break;
	default: break;
	}
}

void packet_describe(const struct packet *packet, struct buffer *out)
{
	if (packet->newer == PACKET_EVENT)
		buffer_printf(out, "CFE IP:%d Type 0x%02x Vector 0x%" PRIx64, packet->has_fup,
			      packet->code, packet->value);
	else if (packet->newer == PACKET_EVENT_DATA)
		buffer_printf(out, "EVD Type 0x%02x Payload 0x%" PRIx64, packet->code,
			      packet->value);
	else if (packet->newer == PACKET_TRIGGER)
		buffer_printf(out, "TRIG IP:%d Triggers 0x%" PRIx64, packet->has_fup,
			      packet->value);
	else
		put_known(&packet->known, out);
	if (packet->known.type == ppt_mode && packet->known.payload.mode.leaf == pt_mol_exec &&
	    packet->interrupts_enabled)
		buffer_put_string(out, " IF:1");
	buffer_put_byte(out, '\n');
}
