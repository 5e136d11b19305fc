/* bindcheck-probe: the main job under a launcher, with MPI. */
#include "config.h"

#include "probe/gather.h"
#include "probe/openmpi.h"
#include "util/clock.h"

enum { PATIENCE_SECONDS = 60, RANKS_PER_EXTRA_SECOND = 100 };

int main(int argc, char **argv)
{
    struct world world;
    struct self self;
    int status = STATUS_PASSED;

    self_init(&self, argc, argv);
    openmpi_trim(world_openmpi_library());

    int64_t patience = self.options.timeout_ns;

    if (patience == 0)
        patience =
            (PATIENCE_SECONDS + self.launch.size / RANKS_PER_EXTRA_SECOND) *
            NS_PER_SECOND;
    world_start(&world, patience, self.launch.rank == 0);
    world.patience_ns += self.options.measure_ns;
    /* Where MPI made singletons, the launcher's first speaks for all. */
    if (world.size == 1 && self.launch.rank > 0)
        world_finish(&world, status);
    else
        status = gather_run(&world, &self);
    self_free(&self);
    return status;
}
