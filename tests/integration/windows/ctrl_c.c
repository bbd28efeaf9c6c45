/* Linked into a workload. Windows ends a process on Ctrl-C with a status that says so, and Wine
 * with 0, which would pass for a complete run until the meter hears of the Ctrl-C itself. */
#include <windows.h>

static BOOL WINAPI end_as_windows_does(DWORD event) {
    (void)event;
    ExitProcess(STATUS_CONTROL_C_EXIT);
}

__attribute__((constructor)) static void install(void) {
    SetConsoleCtrlHandler(end_as_windows_does, TRUE);
}
