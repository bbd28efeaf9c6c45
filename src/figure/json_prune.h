/* Cuts what a reader does not need out of JSON text, which is several times quicker than parsing
 * it. */
#pragma once

#include "figure/json.h"

/* Changes the text in place and returns its new size. `unwanted` is an object of objects that
 * follows the text's keys, with arrays left out. Where it has null, the member is cut or, if it is
 * an object's last, becomes 0. What is cut is not checked; other damage stays for the parser to
 * find. */
size_t jm_json_prune(char *text, size_t size, const json_t *unwanted);
