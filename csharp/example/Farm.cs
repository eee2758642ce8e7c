// A small game with a box and a scenario.
//
//     farm play FILE   plays as a shipped game does, and saves its box
//     farm [flags]     is the scenario that Laige's tools drive
//
// FAULT=sound draws from the game's generator at tick 40, and FAULT=hover writes between two ticks.
// With FAULT=cache, the rules depend on a value that neither a save nor a snapshot has.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;
using Laige;

sealed class Sheep : IHasId
{
    [Sync] public int Weight = 30;
    [Sync] public Sheep Follows;
    public int Frame;

    public long Id { get; set; }
}

sealed class Farm
{
    static readonly string Fault = Environment.GetEnvironmentVariable("FAULT");

    [Sync] readonly List<Sheep> flock = new List<Sheep>();
    [Sync] uint random;
    [Sync] int day;
    int meals;
    Recorder recorder;

    Farm(ulong seed)
    {
        random = (uint)seed;
        for (int i = 0; i < 12; i++)
        {
            flock.Add(new Sheep { Id = 10 + i, Follows = i > 0 ? flock[i - 1] : null });
        }
    }

    static int Main(string[] args) => args.Length == 2 && args[0] == "play" ? Play(args[1]) : RunScenario(args);

    static int Play(string path)
    {
        const ulong seed = 7;
        var farm = new Farm(seed);
        using (var box = new BlackBox(farm, new Options { Seed = seed }))
        {
            farm.recorder = box;
            box.Note("map", "meadow");
            while (farm.day < 60)
            {
                byte[] input = { (byte)(farm.day % 3) };
                box.Begin(input);
                farm.Tick(input);
                box.End();
                farm.Draw();
            }
            if (!box.Save(path))
            {
                Console.Error.WriteLine(box.Error);
                return 2;
            }
            return 0;
        }
    }

    static int RunScenario(string[] args)
    {
        var run = new Scenario(args, 60);
        var farm = new Farm(run.Seed) { recorder = run };
        run.Track(farm);
        run.Saves(farm.Save, farm.Load);
        run.Snapshots(farm.Save, farm.Load);
        while (run.Next(new[] { (byte)1 }))
        {
            farm.Tick(run.Input);
        }
        return run.Close();
    }

    int Roll(int sides, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        recorder.Mark(file, line);
        random = unchecked(random * 1664525 + 1013904223);
        return (int)(random >> 16) % sides;
    }

    void Tick(byte[] input)
    {
        day++;
        meals++;
        flock[Roll(flock.Count)].Weight += (input.Length > 0 ? input[0] : 0) + (Fault == "cache" ? meals : 0);
        recorder.Step("graze");
        if (Fault == "sound" && day == 40)
        {
            Roll(4); // BUG: The choice of a sound moves the generator of the rules.
        }
        recorder.Step("bleat");
    }

    void Draw()
    {
        flock[0].Frame = Environment.TickCount;
        if (Fault == "hover" && day == 50)
        {
            flock[3].Weight++; // BUG: The renderer writes to the state.
        }
    }

    byte[] Save()
    {
        var bytes = new MemoryStream();
        var writer = new BinaryWriter(bytes);
        writer.Write(random);
        writer.Write(day);
        flock.ForEach(sheep => writer.Write(sheep.Weight));
        return bytes.ToArray();
    }

    void Load(byte[] save)
    {
        var reader = new BinaryReader(new MemoryStream(save));
        random = reader.ReadUInt32();
        day = reader.ReadInt32();
        flock.ForEach(sheep => sheep.Weight = reader.ReadInt32());
    }
}
