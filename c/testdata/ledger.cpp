// Ledger is a game for the checks of a C++ program. FAULT names the one that is planted.
#include "laige.hpp"

#include <cstring>
#include <set>
#include <unordered_map>

static bool has(const char *fault) {
    const char *planted = getenv("FAULT");
    return planted && strcmp(planted, fault) == 0;
}

struct Account {
    int id, balance;
};
LAIGE_FIELDS(Account, balance);
LAIGE_ID(Account, id);

struct Ledger {
    int day = 0, turns = 0;
    std::vector<Account> accounts{{1, 10}, {2, 20}, {3, 30}};
    std::vector<unsigned char> land = std::vector<unsigned char>(1 << 16);
};
LAIGE_FIELDS(Ledger, day, turns, accounts);
LAIGE_SKIP(Ledger, land);

static Ledger ledger;
static laige_changes land_changes;
static int calls;

// No rule loops over this, so the order of its addresses must not count.
static const std::set<std::shared_ptr<Account>> clerks{std::make_shared<Account>(Account{8, 1}), std::make_shared<Account>(Account{9, 2})};

static void visit(laige_visitor *v, const void *) {
    laige_changed_bytes(v, "land", ledger.land.data(), ledger.land.size(), &land_changes);
    laige::visit(v, "", ledger);
    laige::visit(v, "clerks", clerks);
}

static void take_turn(int id) { ledger.turns = (ledger.turns * 7 + id) % 1000; }

static void tick(bool has_input) {
    ledger.day++;
    calls++;
    ledger.accounts[0].balance += has("counter") ? calls : 1;
    size_t plot = static_cast<size_t>(ledger.day) * 1000;
    ledger.land[plot]++;
    if (!has("claim") || ledger.day != 7) {
        laige_changed(&land_changes, plot, 1);
    }
    if (has("pointers")) {
        auto first = std::make_unique<int>(1);
        auto second = std::make_unique<int[]>(5000);
        for (int *id : std::set<int *>{first.get(), second.get()}) {
            take_turn(*id);
        }
    }
    if (has("hashes")) {
        for (auto [id, unused] : std::unordered_map<int, int>{{1, 0}, {2, 0}, {3, 0}, {14, 0}, {27, 0}, {6, 0}}) {
            take_turn(id);
        }
    }
    if (has("overflow")) {
        volatile int unused = INT32_MAX - 5 + ledger.day;
        (void)unused;
    }
#ifdef HARD_MODE
    take_turn(9);
#endif
    // Only a guess leaves the input out, and a rollback must get over the end of the process.
    if (has("quits") && !has_input && ledger.day == 5) {
        exit(1);
    }
}

static void *take(void *, void *old) {
    delete static_cast<Ledger *>(old);
    return new Ledger(ledger);
}

static void restore(void *, void *snapshot) { ledger = *static_cast<Ledger *>(snapshot); }

int main(int argc, char **argv) {
    laige_run run;
    laige_open(&run, argc, argv, 20, visit, nullptr);
    laige_snapshots(&run, take, restore, nullptr);
    while (laige_next_with(&run, "x", 1)) {
        tick(run.input_size > 0);
        laige_step(&run, "trade");
    }
    return laige_close(&run);
}
