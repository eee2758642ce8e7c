// Types prints the fields of every kind of type that laige.hpp takes, as a dump of the step protocol.
#include "laige.hpp"

#include <array>
#include <deque>
#include <list>
#include <map>
#include <queue>
#include <random>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace game {

enum class Team : unsigned char { red, blue };

template <class T, int Dimensions = 2>
struct Vec {
    T x, y;
    bool operator==(const Vec &other) const { return x == other.x && y == other.y; }
};
template <class T, int Dimensions>
LAIGE_FIELDS((Vec<T, Dimensions>), x, y);

struct HashOfVec {
    std::size_t operator()(const Vec<int> &v) const { return static_cast<std::size_t>(v.x); }
};

class Unit {
public:
    int id = 7;
    const Unit *target = nullptr;

private:
    [[maybe_unused]] int hp = 40, grudge = 0, frame = 0;
    friend LAIGE_FIELDS(Unit, hp, target);
};
LAIGE_ID(Unit, id);
LAIGE_SKIP(Unit, frame);

struct Spell {
    virtual ~Spell() = default;
    virtual void laige_fields(laige_visitor *v) const = 0;
};
struct Fire : Spell {
    int heat = 3, smoke = 0;
    void laige_fields(laige_visitor *v) const override { laige::visit(v, "heat", heat); }
};

// Named has the members of cereal's NameValuePair.
template <class T>
struct Named {
    const char *name;
    T &value;
};
// Count has the member of cereal's SizeTag.
struct Count {
    std::uint64_t size;
};
struct Saved {
    int gold = 5, luck = 6, forgotten = 0;
    template <class Archive>
    void serialize(Archive &archive) { archive(Named<int>{"gold", gold}, Named<int>{"luck", luck}, 9, Count{2}); }
};

struct State {
    Team team = Team::blue;
    std::string name = "two words";
    char tag[8] = "ab";
    std::array<short, 2> cargo{{1, -2}};
    std::vector<unsigned char> tiles{1, 2, 3};
    std::vector<bool> seen{true};
    std::deque<Vec<float>> path{{0.5f, 1}};
    std::list<int> none;
    std::map<std::string, int> stock{{"salt", 9}};
    std::unordered_map<int, Team> teams{{30, Team::red}, {4, Team::blue}, {17, Team::red}};
    std::unordered_set<Vec<int>, HashOfVec> cells{{1, 2}, {3, 4}};
    std::unordered_multimap<std::string, int> scores{{"a", 2}, {"a", 1}};
    std::priority_queue<int> jobs;
    std::optional<int> goal, given = 4;
    std::variant<std::monostate, int, Vec<int>> order = Vec<int>{8, 9};
    std::tuple<int, std::pair<bool, char>> mixed{1, {true, 'a'}};
    std::vector<std::unique_ptr<Unit>> units;
    std::unique_ptr<Spell> spell = std::make_unique<Fire>();
    std::bitset<4> flags{5};
    std::atomic<int> count{2};
    std::chrono::milliseconds delay{15};
    std::mt19937 rng{42};
    Saved saved;
};
LAIGE_FIELDS(State, team, name, tag, cargo, tiles, seen, path, none, stock, teams, cells, scores, jobs, goal, given, order, mixed, units, spell, flags, count,
             delay, rng, saved);

}  // namespace game

int main(int argc, char **argv) {
    static game::State state;
    state.jobs.push(1);
    state.jobs.push(6);
    state.units.push_back(std::make_unique<game::Unit>());
    state.units[0]->target = state.units[0].get();
    laige_run run;
    laige_open(&run, argc, argv, 2, [](laige_visitor *v, const void *) { laige::visit(v, "", state); }, nullptr);
    while (laige_next(&run)) {
        state.count++;
    }
    return laige_close(&run);
}
