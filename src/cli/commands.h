/* The commands. Each gets the arguments from its own name on, and returns the exit status. */
#pragma once

int jm_cli_fit(char **argv);
int jm_cli_bench(char **argv);
int jm_cli_compare(char **argv);
int jm_cli_complete(char **argv);
int jm_cli_emissions(char **argv);
int jm_cli_import(char **argv);
int jm_cli_breakeven(char **argv);
int jm_cli_cost(char **argv);
int jm_cli_ladder(char **argv);
int jm_cli_list(char **argv);
int jm_cli_mark(char **argv);
int jm_cli_meter(char **argv);
int jm_cli_report(char **argv);
int jm_cli_run(char **argv);
int jm_cli_llm(char **argv);
int jm_cli_score(char **argv);
int jm_cli_search(char **argv);
int jm_cli_serve(char **argv);
int jm_cli_show(char **argv);
int jm_cli_sensors(char **argv);
int jm_cli_study(char **argv);
