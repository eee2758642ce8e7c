using System;

namespace Laige
{
    /// <summary>Says how to visit the values of one declared type. The <see cref="Planner"/> makes each once.</summary>
    abstract class Plan<T>
    {
        public abstract void Visit(Walk walk, long name, T value);

        /// <summary>Visits an element of a collection, as name[position] or name[id].</summary>
        public virtual void VisitElement(Walk walk, long name, long position, T value)
        {
            walk.Add(Kind.EnterAt, name, position);
            Visit(walk, Walk.NoName, value);
            walk.Leave();
        }

        /// <summary>Reports whether a key is a whole number or has an id, and gives that.</summary>
        public virtual bool TryIndex(T value, out long index)
        {
            index = 0;
            return false;
        }

        /// <summary>Returns the place of a key in an order that owes nothing to a dictionary's past.</summary>
        public virtual long Rank(Walk walk, T value) => TryIndex(value, out long index) ? index : walk.Rank(this, value);
    }

    /// <summary>Runs code that has been compiled for a number or a struct.</summary>
    sealed class CompiledPlan<T> : Plan<T>
    {
        readonly Action<Walk, long, T> visit;
        readonly Func<T, long> toIndex;

        /// <summary>The function toIndex is null unless the type is a whole number.</summary>
        public CompiledPlan(Action<Walk, long, T> visit, Func<T, long> toIndex)
        {
            this.visit = visit;
            this.toIndex = toIndex;
        }

        public override void Visit(Walk walk, long name, T value) => visit(walk, name, value);

        public override bool TryIndex(T value, out long index)
        {
            index = toIndex == null ? 0 : toIndex(value);
            return toIndex != null;
        }
    }

    sealed class StringPlan : Plan<string>
    {
        // A null string has no field, so it differs from every text.
        public override void Visit(Walk walk, long name, string value)
        {
            if (value != null)
            {
                walk.Text(name, value);
            }
        }
    }

    sealed class BytesPlan : Plan<byte[]>
    {
        public override void Visit(Walk walk, long name, byte[] value)
        {
            if (value != null)
            {
                walk.Bytes(name, value);
            }
        }
    }

    /// <summary>Goes by the bits, because the fields of a decimal have other names in each runtime.</summary>
    sealed class DecimalPlan : Plan<decimal>
    {
        static readonly long High = Native.Name("high");
        static readonly long Low = Native.Name("low");

        public override unsafe void Visit(Walk walk, long name, decimal value)
        {
            var halves = (long*)&value;
            walk.Add(Kind.Enter, name, 0);
            walk.Add(Kind.Int, High, halves[0]);
            walk.Add(Kind.Int, Low, halves[1]);
            walk.Leave();
        }
    }

    sealed class NullablePlan<T> : Plan<T?> where T : struct
    {
        readonly Plan<T> held;

        public NullablePlan(Plan<T> held) => this.held = held;

        public override void Visit(Walk walk, long name, T? value)
        {
            if (value.HasValue)
            {
                held.Visit(walk, name, value.Value);
            }
            else
            {
                walk.Null(name);
            }
        }
    }

    sealed class StandInPlan<T, TStandIn> : Plan<T>
    {
        static readonly bool MayBeNull = !typeof(T).IsValueType;

        readonly Func<T, TStandIn> convert;
        readonly Plan<TStandIn> standIn;

        public StandInPlan(Func<T, TStandIn> convert, Plan<TStandIn> standIn)
        {
            this.convert = convert;
            this.standIn = standIn;
        }

        public override void Visit(Walk walk, long name, T value)
        {
            if (MayBeNull && value == null)
            {
                walk.Null(name);
            }
            else
            {
                standIn.Visit(walk, name, convert(value));
            }
        }
    }

    /// <summary>Stands for the plan of a type that leads back to itself, while that is being made.</summary>
    sealed class LaterPlan<T> : Plan<T>
    {
        readonly Planner planner;
        Plan<T> plan;

        public LaterPlan(Planner planner) => this.planner = planner;

        public override void Visit(Walk walk, long name, T value)
        {
            plan = plan ?? (Plan<T>)planner.PlanOf(typeof(T), typeof(T).Name);
            walk.Descend(typeof(T));
            plan.Visit(walk, name, value);
            walk.Ascend();
        }
    }

    /// <summary>Visits a value of a known type that is held as an object.</summary>
    sealed class BoxedPlan<T> : Plan<object>
    {
        readonly Plan<T> plan;

        public BoxedPlan(Plan<T> plan) => this.plan = plan;

        public override void Visit(Walk walk, long name, object value) => plan.Visit(walk, name, (T)value);
    }
}
