#include "unpack/attachment.h"

#include "unpack/readers.h"

#define OVERLAY_WINDOW (16 * KIB)
#define TAIL_WINDOW (16 * KIB)
#define LONGEST_SCRIPT MIB
#define SMALLEST_PACKAGE 22
#define NSIS_UNINSTALLER 1

/* What the headers of a program say. The overlay is what follows the bytes that they describe. */
struct program {
	uint64_t overlay;
	uint64_t end;	/* before any signature */
	bool may_embed; /* PyInstaller puts its archive into a section of an ELF program */
	enum obstacle packer;
};

static void measure_elf(const uint8_t *head, size_t size, struct program *program)
{
	enum {
		EXECUTABLE = 2,
		SHARED = 3,
		INTERPRETER = 3
	};
	bool wide = head[4] == 2;
	const uint8_t *counts = head + (wide ? 54 : 42);
	uint64_t segments = wide ? le64(head + 32) : le32(head + 28);
	uint64_t sections = wide ? le64(head + 40) : le32(head + 32);
	size_t entry_size = wide ? 56 : 32;

	if (head[5] != 1 || (le16(head + 16) != EXECUTABLE && le16(head + 16) != SHARED))
		return;
	program->may_embed = le16(head + 16) == EXECUTABLE;
	program->overlay = sections + (uint64_t)le16(counts + 4) * le16(counts + 6);
	for (size_t i = 0; i < le16(counts + 2) && segments <= size - entry_size; i++) {
		const uint8_t *segment = head + segments;
		uint64_t end = wide ? le64(segment + 8) + le64(segment + 32)
				    : (uint64_t)le32(segment + 4) + le32(segment + 16);

		program->may_embed |= le32(segment) == INTERPRETER;
		program->overlay = larger(program->overlay, end);
		segments += entry_size;
	}
	/* UPX leaves no section table, and puts its mark soon after the table of segments. */
	if (!le16(counts + 6) && find_magic(head, (size_t)smaller(size, KIB), MAGIC("UPX!")))
		program->packer = OBSTACLE_UPX;
}

static void measure_pe(const uint8_t *head, size_t size, struct program *program)
{
	size_t header = le32(head + 0x3c);
	size_t directory;
	size_t section;

	if (!has_magic(head, size, header, MAGIC("PE\0\0")) || size - header < 24 + 152)
		return;
	directory = header + 24 + (le16(head + header + 24) == 0x20b ? 144 : 128);
	section = header + 24 + le16(head + header + 20);
	program->overlay = 0;
	for (size_t i = 0; i < le16(head + header + 6) && section + 40 <= size;
	     i++, section += 40) {
		program->overlay = larger(program->overlay, (uint64_t)le32(head + section + 20) +
								    le32(head + section + 16));
		if (has_magic(head, size, section, MAGIC("UPX1\0")))
			program->packer = OBSTACLE_UPX;
		else if (has_magic(head, size, section, MAGIC(".wixburn")))
			program->packer = OBSTACLE_BURN;
	}
	if (le32(head + directory) && le32(head + directory) >= program->overlay)
		program->end = smaller(program->end, le32(head + directory));
}

static struct program measure_program(const uint8_t *head, size_t head_size, uint64_t size)
{
	struct program program = { .overlay = size, .end = size };

	if (head_size >= 64 && has_magic(head, head_size, 0, MAGIC("\177ELF")))
		measure_elf(head, head_size, &program);
	else if (head_size >= 64 && has_magic(head, head_size, 0, MAGIC("MZ")))
		measure_pe(head, head_size, &program);
	program.overlay = smaller(program.overlay, program.end);
	return program;
}

static bool has_overlay(const struct program *program)
{
	return program->end - program->overlay >= SMALLEST_PACKAGE;
}

/* Only a shell stops reading where its script ends. Python and Java look for a zip file. */
static bool may_be_self_extracting(const uint8_t *head, size_t head_size, uint64_t size)
{
	const uint8_t *line_end;

	if (!has_magic(head, head_size, 0, MAGIC("#!")))
		return false;
	line_end = memchr(head, '\n', head_size);
	return line_end &&
	       (memchr(head, 0, head_size) ||
		(size > head_size && find_magic(head, (size_t)(line_end - head), MAGIC("sh"))));
}

bool may_have_attachment(const uint8_t *head, size_t head_size, uint64_t size)
{
	struct program program = measure_program(head, head_size, size);

	return program.packer || program.may_embed || has_overlay(&program) ||
	       may_be_self_extracting(head, head_size, size);
}

static struct attachment attachment_from(struct format format, uint64_t offset, uint64_t end)
{
	/* The offsets in a zip file may count from the start of the program. */
	if (format.kind == KIND_ZIP)
		offset = 0;
	return (struct attachment){ format, offset, end - offset };
}

/* The package starts a line, before or with the first zero byte. */
static struct attachment find_in_script(struct stream *stream)
{
	size_t size = (size_t)smaller(stream->size, LONGEST_SCRIPT);
	uint8_t *text = must(malloc(size));
	struct attachment found = { 0 };
	const uint8_t *zero;
	size_t length;

	if (!read_stream_at(stream, 0, text, size))
		size = 0;
	zero = memchr(text, 0, size);
	length = zero ? (size_t)(zero - text) : 0;
	for (size_t at = 1; at < length && !found.format.kind; at++) {
		struct format format = { 0 };

		if (text[at - 1] == '\n')
			format = format_of_head(text + at, size - at);
		found = attachment_from(format, at, stream->size);
	}
	/* The script's own limit on reading is not known, so a few stray bytes are let be. */
	if (!found.format.kind &&
	    ((zero && stream->size - length >= KIB) ||
	     find_magic(text, (size_t)smaller(size, 128), MAGIC("generated using Makeself"))))
		found.format = unopened(OBSTACLE_SCRIPT);
	free(text);
	return found;
}

static enum obstacle installer_of(const uint8_t *overlay, size_t size)
{
	if (has_magic(overlay, size, 4, MAGIC("\xef\xbe\xad\xdeNullsoftInst")))
		return overlay[0] & NSIS_UNINSTALLER ? OBSTACLE_NONE : OBSTACLE_NSIS;
	if (has_magic(overlay, size, 0, MAGIC("zlb\x1a")) ||
	    has_magic(overlay, size, 0, MAGIC("Inno Setup Setup Data")))
		return OBSTACLE_INNO;
	if (find_magic(overlay, (size_t)smaller(size, 512), MAGIC("InstallShield\0")) ||
	    find_magic(overlay, (size_t)smaller(size, 512), MAGIC("ISSetupStream\0")) ||
	    find_magic(overlay, (size_t)smaller(size, 512), MAGIC("\0Disk1\\")))
		return OBSTACLE_INSTALLSHIELD;
	if (has_magic(overlay, size, 0, MAGIC("KAY\x28\xb5\x2f\xfd")))
		return OBSTACLE_NUITKA;
	return OBSTACLE_NONE;
}

static struct attachment find_at_overlay(struct stream *stream, const struct program *program)
{
	uint8_t window[OVERLAY_WINDOW];
	size_t size = (size_t)smaller(program->end - program->overlay, sizeof(window));
	const uint8_t *start = window;
	enum obstacle installer;

	if (!read_stream_at(stream, program->overlay, window, size))
		return (struct attachment){ 0 };
	installer = installer_of(window, size);
	if (installer)
		return (struct attachment){ .format = unopened(installer) };
	/* The self-extractor of 7-Zip has its settings first. */
	if (!format_of_head(window, size).kind)
		start = find_magic(window, size, MAGIC("7z\xbc\xaf\x27\x1c"));
	if (!start)
		return (struct attachment){ 0 };
	return attachment_from(format_of_head(start, size - (size_t)(start - window)),
			       program->overlay + (uint64_t)(start - window), program->end);
}

static struct attachment find_at_tail(struct stream *stream, const struct program *program)
{
	uint8_t tail[TAIL_WINDOW];
	size_t size = (size_t)smaller(program->end, sizeof(tail));
	struct attachment found = { 0 };

	if (!read_stream_at(stream, program->end - size, tail, size))
		return found;
	if (locate_pyinstaller(tail, size, program->end, &found.offset, &found.size))
		found.format.kind = KIND_PYINSTALLER;
	if (found.format.kind || !has_overlay(program))
		return found;
	size = (size_t)smaller(size, program->end - program->overlay);
	memmove(tail, tail + smaller(program->end, sizeof(tail)) - size, size);
	if (ends_as_zip(tail, size))
		return attachment_from((struct format){ KIND_ZIP, 0 }, 0, program->end);
	if (find_magic(tail, size, MAGIC("ADVINSTSFX")))
		found.format = unopened(OBSTACLE_ADVANCED_INSTALLER);
	else if (find_magic(tail, size, MAGIC("\xf8\x68\xd6\x99\x1c\x0a\x63\xc2")))
		found.format = unopened(OBSTACLE_QT_INSTALLER);
	return found;
}

struct attachment find_attachment(struct stream *stream)
{
	struct program program = measure_program(stream->head, stream->head_size, stream->size);
	struct attachment found = { 0 };

	if (may_be_self_extracting(stream->head, stream->head_size, stream->size))
		return find_in_script(stream);
	/* A self-extractor's own code is often packed, so what it carries comes first. */
	if (has_overlay(&program) && program.packer != OBSTACLE_BURN)
		found = find_at_overlay(stream, &program);
	if (!found.format.kind && program.packer != OBSTACLE_BURN)
		found = find_at_tail(stream, &program);
	if (!found.format.kind && program.packer)
		found.format = unopened(program.packer);
	if (!found.format.kind && has_overlay(&program) &&
	    has_magic(stream->head, stream->head_size, 8, MAGIC("AI")))
		found.format = unopened(OBSTACLE_APPIMAGE);
	return found;
}
