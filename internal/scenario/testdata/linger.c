/* Loaded into FreeSWITCH, this stalls a bridge or a transfer between telling the
 * channel to stop and giving it its next state, as a busy machine now and then does. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

int switch_channel_perform_set_state(void *channel, const char *file, const char *caller, int line, int state)
{
	int (*set_state)(void *, const char *, const char *, int, int) = dlsym(RTLD_NEXT, __func__);

	if (!strcmp(caller, "switch_ivr_uuid_bridge") || !strcmp(caller, "switch_ivr_session_transfer")) {
		usleep(60000);
	}
	return set_state(channel, file, caller, line, state);
}
