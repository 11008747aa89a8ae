/* Reclaiming what earlier runs left behind. */
#pragma once

/* Reclaim a few abandoned things, if it is time to. Never delays the caller, and says nothing. */
void sweep_some(void);
