using System;

namespace Laige
{
    /// <summary>Says how to visit the objects of one class.</summary>
    sealed class ClassPlan
    {
        public ClassPlan(Type type, Func<object, long> id)
        {
            Type = type;
            Name = Native.Name(type.Name.Split('`')[0]);
            Id = id;
        }

        public Type Type { get; }

        public long Name { get; }

        /// <summary>Is null if the class has no ids.</summary>
        public Func<object, long> Id { get; }

        /// <summary>Is set after the plan is known, because the members may lead back to the class.</summary>
        public Action<Walk, object> Members { get; set; }

        public void VisitMembers(Walk walk, object value)
        {
            bool wasInObject = walk.IsInObject;
            walk.IsInObject = wasInObject || Id != null;
            walk.Descend(Type);
            Members(walk, value);
            walk.Ascend();
            walk.IsInObject = wasInObject;
        }
    }

    /// <summary>
    /// Visits a reference by the class of its object.
    /// An object without an id is visited wherever it is met. One with an id is visited in the first collection
    /// that holds it and that is not inside another such object. Everywhere else it is only its id.
    /// </summary>
    sealed class ReferencePlan<T> : Plan<T> where T : class
    {
        readonly Planner planner;
        readonly Type declared = typeof(T);
        readonly bool hasIds;
        ClassPlan latest;

        public ReferencePlan(Planner planner, bool hasIds)
        {
            this.planner = planner;
            this.hasIds = hasIds;
        }

        public override void Visit(Walk walk, long name, T value)
        {
            if (value == null)
            {
                walk.Null(name);
                return;
            }
            ClassPlan plan = ClassOf(value);
            if (plan.Id != null)
            {
                Refer(walk, name, plan, value);
                return;
            }
            walk.Add(Kind.Enter, name, 0);
            VisitInside(walk, plan, value);
            walk.Leave();
        }

        public override void VisitElement(Walk walk, long name, long position, T value)
        {
            if (value == null)
            {
                // An empty slot must not take the name of an object whose id is its position.
                walk.Add(Kind.EnterAt, name, hasIds ? -1 - position : position);
                walk.Null(Walk.NoName);
                walk.Leave();
                return;
            }
            ClassPlan plan = ClassOf(value);
            long index = plan.Id == null ? position : plan.Id(value);
            bool isHome = plan.Id == null || (!walk.IsInObject && !walk.IsRanking && walk.Register.Claim(value, index));
            walk.Add(Kind.EnterAt, name, isHome ? index : position);
            if (isHome)
            {
                VisitInside(walk, plan, value);
            }
            else
            {
                Refer(walk, Walk.NoName, plan, value);
            }
            walk.Leave();
        }

        public override bool TryIndex(T value, out long index)
        {
            Func<object, long> id = value == null ? null : ClassOf(value).Id;
            index = id == null ? 0 : id(value);
            return id != null;
        }

        static void Refer(Walk walk, long name, ClassPlan plan, T value)
        {
            long id = plan.Id(value);
            walk.Add(Kind.Int, name, id);
            if (!walk.IsRanking)
            {
                walk.Register.Refer(value, id, plan);
            }
        }

        // An object of a derived class has the name of that class in its fields' names, as in Traits[2].Health.HP.
        void VisitInside(Walk walk, ClassPlan plan, T value)
        {
            if (ReferenceEquals(plan.Type, declared))
            {
                plan.VisitMembers(walk, value);
                return;
            }
            walk.Add(Kind.Enter, plan.Name, 0);
            plan.VisitMembers(walk, value);
            walk.Leave();
        }

        ClassPlan ClassOf(T value)
        {
            Type type = value.GetType();
            if (latest == null || !ReferenceEquals(latest.Type, type))
            {
                latest = planner.ClassOf(type);
            }
            return latest;
        }
    }
}
