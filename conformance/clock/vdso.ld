/* One segment that covers the headers too, since the file is mapped as it is. */
PHDRS {
    image PT_LOAD FILEHDR PHDRS FLAGS(5);
    dynamic PT_DYNAMIC FLAGS(4);
}

SECTIONS {
    HIDDEN(image_start = .);
    . += SIZEOF_HEADERS;
    .hash : { *(.hash) } :image
    .gnu.hash : { *(.gnu.hash) }
    .dynsym : { *(.dynsym) }
    .dynstr : { *(.dynstr) }
    .gnu.version : { *(.gnu.version) }
    .gnu.version_d : { *(.gnu.version_d) }
    .dynamic : { *(.dynamic) } :image :dynamic
    .rodata : { *(.rodata*) } :image
    .text : { *(.text*) }
    .rela.dyn : { *(.rela*) }
    /DISCARD/ : { *(.eh_frame*) *(.note*) *(.comment) }
}

ASSERT(SIZEOF(.rela.dyn) == 0, "nothing relocates a vDSO")

VERSION {
    LINUX_2.6 { global: __vdso_*; local: *; };
}
