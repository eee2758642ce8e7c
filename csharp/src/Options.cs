using System;
using System.Collections.Generic;

namespace Laige
{
    /// <summary>Says how to find a game's state, and how much of its past to keep.</summary>
    public sealed class Options
    {
        internal readonly Dictionary<Type, Delegate> Ids = new Dictionary<Type, Delegate>();
        internal readonly Dictionary<Type, Delegate> StandIns = new Dictionary<Type, Delegate>();

        /// <summary>Makes the options that suit a game which uses <see cref="SyncAttribute"/> and has no seed.</summary>
        public Options()
        {
            Id<IHasId>(value => value.Id);
            // The fields of these have other names in each runtime.
            As<DateTime, long>(time => time.Ticks);
            As<TimeSpan, long>(span => span.Ticks);
        }

        /// <summary>Is the seed that the match was set up with. A replay of the box gets it as <see cref="Scenario.Seed"/>.</summary>
        public ulong Seed { get; set; }

        /// <summary>Is the attribute that marks the state, for a game that has its own.</summary>
        public Type Attribute { get; set; } = typeof(SyncAttribute);

        /// <summary>Is how many of the latest ticks a box keeps step by step. 0 means 256.</summary>
        public uint Ticks { get; set; }

        /// <summary>Is the native memory that a box takes for the past. 0 means 32 MiB.</summary>
        public uint MaxBytes { get; set; }

        /// <summary>Gives an id to a class that does not implement <see cref="IHasId"/>, and to those derived from it.</summary>
        public Options Id<T>(Func<T, long> id) where T : class
        {
            Ids[typeof(T)] = id;
            return this;
        }

        /// <summary>Lets another value stand for each value of a type, such as one that the game cannot mark. An object with an id keeps that.</summary>
        public Options As<T, TStandIn>(Func<T, TStandIn> standIn)
        {
            StandIns[typeof(T)] = standIn;
            return this;
        }
    }
}
