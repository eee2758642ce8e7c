// tests             runs the tests, and exits 1 if one fails
// tests kinds FILE  saves a box with a member of each kind
// tests bench       prints the microseconds of a tick of Units.cs
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Laige;

static class Tests
{
    static int Main(string[] args)
    {
        if (args.Length == 2)
        {
            var box = new BlackBox(new Kinds());
            Tick(box);
            return box.Save(args[1]) ? 0 : 1;
        }
        if (args.Length == 1)
        {
            Console.WriteLine(Units.Measure());
            return 0;
        }
        int failures = 0;
        foreach (MethodInfo test in typeof(Tests).GetMethods(BindingFlags.Public | BindingFlags.Static))
        {
            try
            {
                test.Invoke(null, null);
            }
            catch (TargetInvocationException failure)
            {
                Console.WriteLine($"FAIL {test.Name}: {failure.InnerException}");
                failures++;
            }
        }
        Console.WriteLine($"{failures} failed");
        return failures == 0 ? 0 : 1;
    }

    public static void OnlyWhatIsMarkedCounts()
    {
        ulong plain = ChecksumOf(new Kinds());
        Expect(plain == ChecksumOf(new Kinds { Unmarked = 2 }), "an unmarked field counts");
        Expect(plain != ChecksumOf(new Kinds { Inherited = false }), "a marked field does not count");
    }

    public static void ThePastOfADictionaryDoesNotCount()
    {
        var other = new Kinds { Teams = new Dictionary<int, Team> { [4] = Team.Blue, [30] = Team.Red } };
        other.Cells = new HashSet<Vector>(other.Cells.Reverse());
        Expect(ChecksumOf(new Kinds()) == ChecksumOf(other), "the order counts");
    }

    public static void ALongCycleOfIdsIsRecordedWhole()
    {
        Node[] nodes = Enumerable.Range(0, 50000).Select(i => new Node { Id = i }).ToArray();
        for (int i = 0; i < nodes.Length; i++)
        {
            nodes[i].Next = nodes[(i + 1) % nodes.Length];
        }
        ulong before = ChecksumOf(nodes[0]);
        nodes[nodes.Length - 1].Load++;
        Expect(before != ChecksumOf(nodes[0]), "the last node does not count");
    }

    public static void ACycleWithoutIdsStopsTheBox()
    {
        var knot = new Holder<object>();
        knot.Value = knot;
        ExpectStopped(new BlackBox(knot), "give them ids");
    }

    public static void AGetterThatThrowsStopsOnlyTheBox()
    {
        var state = new Fragile();
        var box = new BlackBox(state);
        Tick(box);
        state.IsBroken = true;
        ExpectStopped(box, "no world");
        string path = Path.Combine(Path.GetTempPath(), Path.GetRandomFileName());
        Expect(box.Save(path), "what it has is lost");
        File.Delete(path);
    }

    public static void AnObjectWithAStandInKeepsItsId()
    {
        var ann = new Outsider { Number = 1 };
        ann.Rival = new Outsider { Number = 2, Rival = ann };
        var state = new Holder<Outsider[]> { Value = new[] { ann } };
        Options options = new Options().Id<Outsider>(o => o.Number);
        ExpectRefused(state, "no member of its class Outsider is marked", options);
        options.As<Outsider, Outsider[]>(o => new[] { o.Rival });
        ulong before = ChecksumOf(state, options);
        ann.Rival.Rival = null;
        Expect(before != ChecksumOf(state, options), "the rival's stand-in does not count");
    }

    public static void AMistakeIsRefusedAtOnce()
    {
        ExpectRefused(new Glow(), "marked [Sync], and Glow is none");
        ExpectRefused(new Holder<List<Random>>(), "no member of its class Random is marked");
        ExpectRefused(new Holder<Action>(), "is an address or a function");
    }

    public static void AGameMayHaveItsOwnAttributeAndIds()
    {
        Options options = new Options { Attribute = typeof(SharedAttribute) }.Id<Foreign>(f => f.Number).As<Version, int>(v => v.Major);
        var state = new Foreign();
        state.Self = state;
        ulong before = ChecksumOf(state, options);
        state.Rules = new Version(1, 5);
        Expect(before == ChecksumOf(state, options), "more than the stand-in counts");
        state.Rules = new Version(2, 0);
        Expect(before != ChecksumOf(state, options), "the stand-in does not count");
    }

    public static void OnlyAConfirmedTickIsJudged()
    {
        var state = new Holder<int>();
        var box = new BlackBox(state);
        ulong truth = Tick(box);
        box.Confirm(1);
        Expect(Tick(box, () => state.Value = 5) != truth && !box.Disagrees(2, truth), "a guess is judged");
        state.Value = 0;
        box.Rewind(1);
        ulong second = Tick(box);
        Expect(box.Confirm(2) == second && !box.Disagrees(2, second) && box.Disagrees(2, second + 1), "the true tick is misjudged");
        box.Loaded(100, new byte[] { 1 });
        Expect(Tick(box) == box.Confirm(101), "the tick after a load has another number");
    }

    public static void ASteadyTickMakesNoGarbage()
    {
        var box = new BlackBox(new Kinds());
        Action rules = () =>
        {
            box.Mark();
            box.Step("rules");
        };
        long before = 0;
        for (int tick = 0; tick < 20; tick++)
        {
            before = tick == 10 ? GC.GetAllocatedBytesForCurrentThread() : before;
            Tick(box, rules);
        }
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Expect(garbage == 0 && box.Error == null, $"ten ticks made {garbage} bytes");
    }

    public static void ADisposedBoxDoesNothing()
    {
        var box = new BlackBox(new Kinds());
        box.Dispose();
        box.Mark();
        box.Dispose();
        ExpectStopped(box, "disposed");
    }

    static ulong Tick(BlackBox box, Action rules = null)
    {
        box.Begin(null);
        rules?.Invoke();
        return box.End();
    }

    static ulong ChecksumOf(object state, Options options = null)
    {
        using (var box = new BlackBox(state, options))
        {
            ulong checksum = Tick(box);
            Expect(checksum != 0, box.Error);
            return checksum;
        }
    }

    static void Expect(bool holds, string otherwise)
    {
        if (!holds)
        {
            throw new InvalidOperationException(otherwise);
        }
    }

    static void ExpectStopped(BlackBox box, string why) => Expect(Tick(box) == 0 && box.Error.Contains(why), box.Error);

    static void ExpectRefused(object state, string why, Options options = null)
    {
        string message = "it was accepted";
        try
        {
            new BlackBox(state, options).Dispose();
        }
        catch (StateException exception)
        {
            message = exception.Message;
        }
        Expect(message.Contains(why), message);
    }

    sealed class Holder<T>
    {
        [Sync] public T Value;
    }

    sealed class Fragile
    {
        public bool IsBroken;

        [Sync] public int Height => IsBroken ? throw new InvalidOperationException("no world") : 1;
    }

    sealed class Outsider
    {
        public int Number;
        public Outsider Rival;
    }

    [AttributeUsage(AttributeTargets.Field)]
    sealed class SharedAttribute : Attribute
    {
    }

    sealed class Foreign
    {
        [Shared] public Foreign Self;
        [Shared] public Version Rules = new Version(1, 0);
        public int Number = 3;
    }
}
