#ifndef BINDCHECK_TESTS_SCENE_H
#define BINDCHECK_TESTS_SCENE_H

#include "judge/verdict.h"
#include "observe/machine.h"
#include "render/render.h"

/* A job put together by hand, on a described machine, and its verdict. Any
 * failure here fails the test. */

/* Two packages of four cores; CPUs n and n+8 are one core. */
#define TWO_SOCKETS                                                            \
    "pack:2 numa:1 l3:1 core:4 "                                               \
    "pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)"

struct scene {
    struct job *job;
    struct machine machine; /* of the latest node */
    struct policy policy;
    struct verdict *verdict;
    struct buf text; /* behind the texts that the functions below return */
};

/* It starts with one node. */
struct scene *scene_create(const char *topology);
void scene_destroy(struct scene *scene);

/* Ranks go on the latest node, which is valid until the next is added. */
struct node *scene_add_node(struct scene *scene, const char *topology);
struct node *scene_node(const struct scene *scene);
/* The workers float in 'cpus'. The caller may change the setup. */
struct setup *scene_add_rank(struct scene *scene, const char *cpus,
                             int workers);
/* The latest rank, valid until the next is added. */
struct rank *scene_rank(const struct scene *scene);

const struct mask *scene_mask(struct scene *scene, const char *list);
void scene_set_variable(struct scene *scene, struct setup *setup,
                        const char *name, const char *value);

/* Judge, or judge again, by the text of a policy file. */
void scene_judge(struct scene *scene, const char *policy);
/* "error oversubscribed 0-1; warning unbound 2", for findings that are at least
 * that grave. */
const char *scene_findings(struct scene *scene, enum severity least);
/* The first finding of a rule, or NULL. */
const struct finding *scene_finding(const struct scene *scene,
                                    const char *rule);
const char *scene_render(struct scene *scene, render_fn *render);

#define ASSERT_ALARMS(scene, expected)                                         \
    ck_assert_str_eq(scene_findings(scene, SEVERITY_WARNING), expected)

#define ASSERT_HOLDS(text, part)                                               \
    ck_assert_msg((text) && strstr((text), (part)), "no '%s' in '%.900s'",     \
                  (part), (text) ? (text) : "")

#endif
