using System;
using System.Collections.Generic;
using System.Diagnostics;
using Laige;

/// <summary>Is the benchmark: 10,000 fields, as units.c beside this file has them.</summary>
sealed class Units
{
    const int Ticks = 500;

    [Sync] readonly List<Unit> units = new List<Unit>();

    /// <summary>Returns the microseconds of a tick, in the best of some rounds.</summary>
    public static double Measure()
    {
        var game = new Units();
        for (int i = 0; i < 1000; i++)
        {
            game.units.Add(new Unit { Id = i });
        }
        var box = new BlackBox(game);
        double least = double.MaxValue;
        for (int round = 0; round < 20; round++)
        {
            Stopwatch watch = Stopwatch.StartNew();
            for (int tick = 0; tick < Ticks; tick++)
            {
                box.Begin(null);
                for (int i = tick % 8; i < game.units.Count; i += 8)
                {
                    game.units[i].X += 0.37f;
                    game.units[i].Timer++;
                }
                box.End();
            }
            least = Math.Min(least, watch.Elapsed.TotalMilliseconds * 1000 / Ticks);
        }
        return least;
    }

    sealed class Unit : IHasId
    {
        [Sync] public int Health = 1, Armour = 2, Target = 3, State = 4, Flags = 5, Timer;
        [Sync] public float X, Y = 6, SpeedX = 7, SpeedY = 8;

        public long Id { get; set; }
    }
}
