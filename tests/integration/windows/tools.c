/* `sleep`, `touch`, `true` and `sh -c "A; B"`, which tests of whole commands meter. Its file's name
 * says which. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

int main(int argc, char **argv) {
    if (argc > 2 && strcmp(argv[1], "-c") == 0) {
        for (char *line = strtok(argv[2], ";"); line; line = strtok(NULL, ";"))
            system(line);
        return 0;
    }
    if (argc > 1 && strstr(_pgmptr, "touch.exe"))
        return !fopen(argv[1], "a");
    Sleep(argc > 1 ? (DWORD)(1000 * atof(argv[1])) : 0);
    return 0;
}
