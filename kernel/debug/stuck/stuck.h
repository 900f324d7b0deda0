// stuck.h: explaining tasks that sleep with nobody left to wake them.
#pragma once

// Inside stop_world(), once stuck.c has proved it of every task: write the report, up to its end.
void explain_stuck(void);
