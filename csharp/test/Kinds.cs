using System;
using System.Collections.Generic;
using Laige;

enum Team : byte
{
    Red,
    Blue,
}

struct Vector
{
    public float X;
    public float Y;
}

interface ITrait
{
}

sealed class Health : ITrait
{
    [Sync] public int Points = 5;
}

sealed class Glow : ITrait
{
}

sealed class Node : IHasId
{
    [Sync] public int Load;
    [Sync] public Node Next;
    [Sync] public List<Node> Near = new List<Node>();

    public long Id { get; set; }
}

class Ancestor
{
    [Sync] public bool Inherited = true;
}

/// <summary>Has a member of each kind that the manual names.</summary>
sealed class Kinds : Ancestor
{
    [Sync] public Team Team = Team.Blue;
    [Sync] public ulong Big = ulong.MaxValue;
    [Sync] public string Name = "Zoë's";
    [Sync] public byte[] Tiles = { 1, 2, 3 };
    [Sync] public int? Goal = null;
    [Sync] public Vector Place = new Vector { X = 0.5f, Y = -1 };
    [Sync] public short[,] Grid = { { 4, 5 } };
    [Sync] public Queue<double> Jobs = new Queue<double>(new[] { 1.5 });
    [Sync] public Dictionary<string, int> Stock = new Dictionary<string, int> { ["salt"] = 9 };
    [Sync] public Dictionary<int, Team> Teams = new Dictionary<int, Team> { [30] = Team.Red, [4] = Team.Blue };
    [Sync] public HashSet<Vector> Cells = new HashSet<Vector> { new Vector { X = 1 }, new Vector { Y = 2 } };
    [Sync] public IReadOnlyList<ITrait> Traits = new ITrait[] { new Health(), new Glow(), null };
    [Sync] public List<Node> Nodes = new List<Node> { new Node { Id = 7, Next = new Node { Id = 9, Load = 3 } } };
    public int Unmarked = 1;

    public Kinds()
    {
        Nodes[0].Near.Add(Nodes[0]);
    }

    [Sync] public TimeSpan Delay => TimeSpan.FromTicks(Nodes.Count);
}
