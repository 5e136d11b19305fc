#include "config.h"

#include "observe/nic_limits.h"
#include "unit.h"

#include <string.h>

static struct nic node[] = {
    {.name = "mlx5_0", .nports = 1},
    {.name = "mlx5_1", .nports = 1},
    {.name = "mlx5_10", .nports = 1},
    {.name = "mlx4_0", .nports = 2},
    {.name = "mlx5_2", .nports = 1, .is_down = true},
    {.name = "hfi1_1", .nports = 1},
};

static const struct {
    const char *settings[2];
    const char *positions;
} cases[] = {
    {{"UCX_NET_DEVICES=mlx5_1:1"}, "1"},
    {{"UCX_NET_DEVICES=mlx5_0:1,eth0"}, "0"},
    {{"UCX_NET_DEVICES=mlx5_0:1,mlx5_2:1"}, "0"},
    {{"UCX_NET_DEVICES=all"}, "no limit"},
    {{"UCX_NET_DEVICES=eth0"}, "no limit"},
    {{"UCX_NET_DEVICES=:,,:1"}, "no limit"},
    {{"NCCL_IB_HCA=mlx5"}, "0-2"},
    {{"NCCL_IB_HCA=mlx5_1"}, "1-2"},
    {{"NCCL_IB_HCA==mlx5_1"}, "1"},
    {{"NCCL_IB_HCA=^mlx5_1,hfi"}, "0,3"},
    {{"NCCL_IB_HCA=^=mlx5_1:1,mlx4_0:2"}, "0,2-3,5"},
    {{"NCCL_IB_HCA=mlx,hfi"}, "no limit"},
    {{"NCCL_IB_HCA=^"}, "no limit"},
    {{"HFI_UNIT=1"}, "5"},
    {{"HFI_UNIT=-1"}, "no limit"},
    {{"OMPI_MCA_btl_openib_if_include=mlx4_0:2"}, "3"},
    {{"OMPI_MCA_btl_openib_if_exclude=mlx4_0,hfi1_1"}, "0-2"},
    {{"UCX_NET_DEVICES=mlx5_0:1", "NCCL_IB_HCA=mlx4"}, "0,3"},
};

TEST_ROUNDS(variables_limit_nics, COUNT_OF(cases))
{
    const struct nics nics = {COUNT_OF(node), node};
    const char *const *settings = cases[_i].settings;
    struct pool pool = {0};
    struct env env = {0};

    ck_assert(!nic_limits_are_set(&env));
    for (int i = 0; i < COUNT_OF(cases[0].settings) && settings[i]; i++)
        buf_add(&env.block, settings[i], strlen(settings[i]) + 1);
    ck_assert(nic_limits_are_set(&env));

    const struct mask *limit = nic_limits_resolve(&pool, &nics, &env);

    ck_assert_str_eq(limit ? limit->list : "no limit", cases[_i].positions);
    env_free(&env);
    pool_free(&pool);
}
