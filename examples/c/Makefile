# The compiler matrix for make:
#
#   laige-detcheck --build=make
#
# That sets CC, CFLAGS, LDFLAGS and LAIGE_OUT for each target. The objects lie
# beside the program, so that no target gets those of another.
LAIGE_OUT ?= scenario
CFLAGS    ?= -O2 -g
OBJECTS   := $(dir $(LAIGE_OUT))scenario.o

$(LAIGE_OUT): $(OBJECTS)
	$(CC) $^ $(LDFLAGS) -o $@

# The game's own flags come before CFLAGS, so that a target can override them.
$(dir $(LAIGE_OUT))%.o: %.c ../../include/laige.h
	$(CC) -Wall -I ../../include $(CFLAGS) -c $< -o $@
