// What the module's files share.
#pragma once

// thread_locals.c
void note_process(char **arguments, char **environment);
void make_room_for_thread_locals(const char *library);
