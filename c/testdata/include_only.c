/* Any warning for this file is the header's. */
#include "laige.h"
