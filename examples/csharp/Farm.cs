// A game in C# that keeps a black box. With a second argument, its tooltip feeds a sheep.
//
//   cc -O2 -shared -fPIC -DLAIGE_LIBRARY -x c ../../include/laige.h -o liblaige.so
//   mcs -out:farm.exe *.cs
//   mono farm.exe ann.lgbox
//   mono farm.exe bob.lgbox hover
//   laige-replay --explain ann.lgbox bob.lgbox
using System;
using System.Collections.Generic;
using Laige;

sealed class Sheep : IHasId
{
    public long Id { get; set; }
    public float Weight = 20;
    public Sheep Follows;

    [Cosmetic] public int Frame;
}

sealed class Farm
{
    readonly List<Sheep> flock = new List<Sheep>();
    readonly Dictionary<string, int> stores = new Dictionary<string, int> { ["hay"] = 1000 };
    int day;

    void Breed()
    {
        day++;
        if (day % 10 == 1)
        {
            flock.Add(new Sheep { Id = day, Follows = flock.Count > 0 ? flock[0] : null });
        }
    }

    void Graze(byte[] input)
    {
        foreach (Sheep sheep in flock)
        {
            sheep.Weight += input[0] * 0.25f;
        }
        stores["hay"]--;
    }

    void Draw(bool hovers)
    {
        foreach (Sheep sheep in flock)
        {
            sheep.Frame = Environment.TickCount;
        }
        if (hovers && day == 60)
        {
            flock[2].Weight++;
        }
    }

    static int Main(string[] args)
    {
        var farm = new Farm();
        using (var box = new BlackBox(farm))
        {
            // In Unity this is the body of FixedUpdate.
            for (int tick = 1; tick <= 100; tick++)
            {
                byte[] input = { (byte)(tick % 3) };
                box.Begin(input);
                farm.Breed();
                box.Step("breed");
                farm.Graze(input);
                box.Step("graze");
                box.End();
                farm.Draw(args.Length > 1);
            }
            if (!box.Save(args.Length > 0 ? args[0] : "farm.lgbox"))
            {
                Console.Error.WriteLine(box.Error);
                return 2;
            }
        }
        return 0;
    }
}
