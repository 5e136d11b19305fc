/* Lists and names, in and out. */
#include "config.h"

#include "model/masklist.h"
#include "model/wire.h"
#include "scene.h"
#include "unit.h"
#include "util/hostlist.h"
#include "util/text.h"

#include <string.h>

static const char *const typed_masks[][2] = {
    {"list:1-7:9-15", "1-7 9-15"},
    {"verbose,map_cpu:49,57", "49 57"},
    {"mask_cpu:0xfe,fe00", "1-7 9-15"},
    {"MAP_CPU:0*2,0x10", "0 0 16"},
    {"v,mask_cpu:0x10000000000000000000000001*2", "0,100 0,100"},
    {" list: 0-6:2", "0-6 2"},
    {"list:0,8 : 1, 9", "0,8 1,9"},
};

TEST_ROUNDS(masks_are_read_as_people_type_them, COUNT_OF(typed_masks))
{
    struct pool pool = {0};
    struct buf lists = {0};
    struct masklist masks;
    struct errmsg err;

    ck_assert_msg(masklist_parse(&masks, &pool, typed_masks[_i][0], &err) == 0,
                  "%s", err.text);
    for (int i = 0; i < masks.count; i++)
        buf_printf(&lists, "%s%s", i ? " " : "", masks.masks[i]->list);
    ck_assert_str_eq(buf_text(&lists), typed_masks[_i][1]);
    buf_free(&lists);
    pool_free(&pool);
}

static const char *const bad_masks[][2] = {
    {"0-3", "list:"},
    {"list:0::1", "empty"},
    {"mask_cpu:0x0", "empty"},
    {"mask_cpu:0xg", "0xg"},
    {"map_cpu:1-2", "1-2"},
    {"map_cpu:0*0", "repeat"},
    {"list:0-99999999999", "limit"},
    {"map_cpu:0*99999999", "ranks"},
    {"list:3-1", "3-1"},
};

TEST_ROUNDS(bad_masks_are_refused_with_the_cause, COUNT_OF(bad_masks))
{
    struct pool pool = {0};
    struct masklist masks;
    struct errmsg err;
    const char *message = err.text;

    ck_assert_int_eq(masklist_parse(&masks, &pool, bad_masks[_i][0], &err), -1);
    ASSERT_HOLDS(message, bad_masks[_i][1]);
    pool_free(&pool);
}

TEST(host_lists_fold_as_in_slurm)
{
    static const char *const names[] = {"node003", "node001", "node002",
                                        "node010", "login",   "node001",
                                        "n9",      "n10"};
    struct buf list = {0};

    hostlist_format(&list, names, COUNT_OF(names), 0);
    ck_assert_str_eq(buf_text(&list), "node[001-003,010],login,n[9-10]");
    buf_free(&list);
}

static const struct {
    void (*add)(struct buf *out, const char *text);
    const char *text, *expected;
} escapes[] = {
    {text_add_terminal, "a\033[2J\n\xc2\x9b", "a\\x1b[2J\\x0a\\xc2\\x9b"},
    {text_add_json, "\"\\\001", "\"\\\"\\\\\\u0001\""},
    {text_add_markup, "<a b=\"&\">", "&#60;a b=&#34;&#38;&#34;&#62;"},
    {text_add_csv, "a,\"b\"", "\"a,\"\"b\"\"\""},
    {text_add_csv, "=1+1", "'=1+1"},
};

TEST_ROUNDS(outside_text_stays_text, COUNT_OF(escapes))
{
    struct buf out = {0};

    escapes[_i].add(&out, escapes[_i].text);
    ck_assert_str_eq(buf_text(&out), escapes[_i].expected);
    buf_free(&out);
}

TEST(a_rank_of_one_thread_fits_256_bytes_on_the_wire)
{
    struct scene *scene = scene_create("pack:2 numa:4 core:24 pu:2");
    struct setup *setup = scene_add_rank(scene, "0-382:2", 1);
    struct buf wire = {0};

    setup->after_init = setup->promised = setup->launch;
    setup->cpuset = scene_mask(scene, "1-7,9-15,17-23,25-383");
    setup->memory_allowed = scene_mask(scene, "0-7");
    setup->granted_cpus = setup->promised_count = setup->default_team = 192;
    scene_set_variable(scene, setup, "OMP_NUM_THREADS", "1");
    scene_set_variable(scene, setup, "OMP_PROC_BIND", "spread");
    scene_set_variable(scene, setup, "OMP_PLACES", "threads");
    scene_set_variable(scene, setup, "CUDA_VISIBLE_DEVICES", "0,1,2,3");
    scene_rank(scene)->id = 1023999;
    scene_rank(scene)->pid = scene_rank(scene)->threads[0].tid = 4194303;
    scene_rank(scene)->node = INT64_MAX;
    scene_rank(scene)->host = "x4711c7s7b0n0.hsn.cluster.example.org";
    wire_put(&wire, RECORD_RANK, scene_rank(scene));
    ck_assert_uint_le(wire.length, 256);
    buf_free(&wire);
    scene_destroy(scene);
}
