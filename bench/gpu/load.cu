/* A GPU load with marked regions, and a reference for each that owes nothing to joulemark: the
 * card's counter, read on its edges well outside the region. accuracy.py runs and scores it.
 *
 * Prints "edge,TIME,JOULES" around bursts, "KERNEL,TIME,JOULES" under a steady load, and
 * "region,NAME,KIND,KERNEL,MS,BEGIN,END,BOTH_ENDS_JOULES". */
#include <joulemark.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#include <dlfcn.h>
#include <mma.h>
#include <random>
#include <string>
#include <thread>

/* Bursts use the first three. Back to back, the reference is a kernel's steady power, which holds
 * only well below the power cap and with little heating: so the last three use part of the chip. */
enum Kernel { TENSOR, MEMORY, ARITHMETIC, LOW, MIDDLE, HIGH };
static const char *const KERNEL_NAMES[] = {"tensor", "memory", "arithmetic",
                                           "low",    "middle", "high"};
enum { KERNELS = 3, PAD_EDGES = 6 };
enum { THREADS = 256, WORDS = 1 << 26 };

__device__ static unsigned long long device_ns() {
    unsigned long long time_ns;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time_ns));
    return time_ns;
}

__global__ static void fill(float4 *data) {
    for (unsigned i = blockIdx.x * THREADS + threadIdx.x; i < WORDS; i += gridDim.x * THREADS)
        data[i] = {__sinf(i % 9973), __cosf(i % 7919), __sinf(i % 6007), __cosf(i % 5003)};
}

__global__ static void multiply(float4 *data, unsigned long long length_ns) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> a[2];
    fragment<matrix_b, 16, 16, 16, half, col_major> b[2];
    fragment<accumulator, 16, 16, 16, float> c[4];
    for (int i = 0; i < a[0].num_elements; i++) {
        float4 seed = data[threadIdx.x * 16 + i];
        a[0].x[i] = seed.x, a[1].x[i] = seed.y, b[0].x[i] = seed.z, b[1].x[i] = seed.w;
    }
    float total = 0;
    for (auto end_ns = device_ns() + length_ns; __all_sync(~0U, device_ns() < end_ns);) {
        /* Sums that grew without end would flip ever fewer bits, and the power would sink. */
        for (auto &sum : c)
            fill_fragment(sum, __sinf(total));
        for (int i = 0; i < 256; i++)
            mma_sync(c[i % 4], a[i % 2], b[i / 2 % 2], c[i % 4]);
        total = c[0].x[0] + c[1].x[0] + c[2].x[0] + c[3].x[0];
    }
    data[WORDS - 1 - threadIdx.x].x = __sinf(total);
}

__global__ static void stream(float4 *data, unsigned long long length_ns) {
    unsigned at = blockIdx.x * THREADS + threadIdx.x;
    for (auto end_ns = device_ns() + length_ns; device_ns() < end_ns;)
        for (int i = 0; i < 8; i++, at = (at + gridDim.x * THREADS) % WORDS)
            data[at ^ (WORDS / 2)] = data[at];
}

__global__ static void compute(float4 *data, unsigned long long length_ns) {
    float4 v = data[threadIdx.x];
    for (auto end_ns = device_ns() + length_ns; device_ns() < end_ns;)
        for (int i = 0; i < 512; i++)
            v = {v.x * v.x - 1.8F, v.y * v.y - 1.8F, v.z * v.z - 1.8F, v.w * v.w - 1.8F};
    data[WORDS - 1 - threadIdx.x].y = __sinf(v.x + v.y + v.z + v.w);
}

static void require(bool succeeded, const char *what) {
    if (!succeeded) {
        fprintf(stderr, "load: cannot %s\n", what);
        exit(1);
    }
}

static double now_s() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

static void rest(double length_s) {
    std::this_thread::sleep_for(std::chrono::duration<double>(length_s));
}

/* NVML comes with the driver, but its header does not come with every toolkit. */
template <typename... Arguments> static bool nvml(const char *name, Arguments... arguments) {
    static void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    auto function = library ? (int (*)(Arguments...))dlsym(library, name) : nullptr;
    return function && function(arguments...) == 0;
}

struct Load {
    void *card;
    float4 *data;
    int blocks, regions = 0;
    std::mt19937 random{std::random_device{}()};

    Load() {
        cudaDeviceProp properties;
        char bus[32];
        require(cudaGetDeviceProperties(&properties, 0) == cudaSuccess &&
                    cudaDeviceGetPCIBusId(bus, sizeof bus, 0) == cudaSuccess &&
                    cudaMalloc(&data, sizeof *data * WORDS) == cudaSuccess,
                "use the GPU");
        require(nvml("nvmlInit_v2") && nvml("nvmlDeviceGetHandleByPciBusId_v2", bus, &card),
                "open NVML");
        blocks = 4 * properties.multiProcessorCount;
        fill<<<blocks, THREADS>>>(data);
    }

    void launch(int kernel, int ms) {
        auto function = kernel == ARITHMETIC ? compute : kernel == MEMORY ? stream : multiply;
        int used = kernel < LOW ? blocks : blocks / 4 * (1 + 3 * (kernel - LOW)) / 12;
        function<<<used, THREADS>>>(data, ms * 1000000ULL);
    }

    void work(int kernel, int ms) {
        launch(kernel, ms);
        require(cudaDeviceSynchronize() == cudaSuccess, "run a kernel");
    }

    double counter_j() {
        unsigned long long energy_mj;
        require(nvml("nvmlDeviceGetTotalEnergyConsumption", card, &energy_mj),
                "read the energy counter");
        return energy_mj / 1e3;
    }

    void print_edge(const char *label = "edge") {
        double before_j = counter_j(), energy_j;
        while ((energy_j = counter_j()) == before_j)
            continue;
        printf("%s,%.6f,%.3f\n", label, now_s(), energy_j);
    }

    /* With read_ends, the counter is also read just outside the marks, as other meters do. */
    void region(const char *kind, int kernel, int ms, bool read_ends) {
        std::string name = "r" + std::to_string(regions++);
        double before_j = read_ends ? counter_j() : NAN, begin_s = now_s();
        jm_begin(name.c_str());
        work(kernel, ms);
        jm_end(name.c_str(), 1);
        double end_s = now_s(), gained_j = read_ends ? counter_j() - before_j : NAN;
        printf("region,%s,%s,%s,%d,%.6f,%.6f,%.3f\n", name.c_str(), kind, KERNEL_NAMES[kernel], ms,
               begin_s, end_s, gained_j);
    }

    void print_pad() {
        for (int edge = 0; edge < PAD_EDGES; edge++)
            print_edge();
    }

    /* Edges on either side: the idle power, and the energy of a window around the burst. */
    void burst(const char *kind, int kernel, int ms, double quiet_s) {
        rest(quiet_s);
        if (quiet_s > 0)
            print_pad();
        rest(std::uniform_real_distribution<>(0.02, 0.12)(random));
        region(kind, kernel, ms, true);
        rest(0.1);
        print_pad();
    }

    /* Two edges inside a long kernel: its steady power. */
    void hold(int kernel) {
        launch(kernel, 700);
        for (int edge = 0; edge < 2; edge++) {
            rest(edge ? 0.25 : 0.12);
            print_edge(KERNEL_NAMES[kernel]);
        }
        work(kernel, 0);
    }

    void back_to_back(int count) {
        const int lengths_ms[] = {20, 50, 100, 200, 500};
        for (int i = 0, kernel = 0; i < count; i++) {
            /* Among the pieces, so that the card is as warm as it is for them. */
            if (i % 24 == 12)
                for (int held : {MIDDLE, HIGH, LOW})
                    hold(held);
            kernel = (kernel + 1 + random() % 2) % KERNELS;
            region("back to back", LOW + kernel, lengths_ms[random() % 5], false);
        }
    }
};

int main(int argc, char **argv) {
    int trials = argc > 1 ? atoi(argv[1]) : 12;
    Load load;
    for (int kernel = 0; kernel < KERNELS; kernel++)
        load.work(kernel, 100);
    rest(0.3);
    load.print_pad();
    for (int trial = 0; trial < trials / 4; trial++)
        for (int ms : {50, 200, 1000})
            load.burst("after 3 s of quiet", trial % KERNELS, ms, 3);
    for (int trial = 0; trial < trials; trial++)
        for (int ms : {20, 50, 200, 1000})
            if (ms < 1000 || trial < trials / 2)
                load.burst("isolated", trial % KERNELS, ms, 0);
    load.back_to_back(6 * trials);
    return 0;
}
