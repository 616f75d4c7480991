/* How a command meets signals. */
#pragma once

/* A fatal signal removes unfinished output first, and a mapped file that shrinks is exit 3. */
void signals_init(void);

/* Lets the first SIGINT pass, so that the command can drain the pipe that it reads. */
void signals_outlive_interrupt(void);
