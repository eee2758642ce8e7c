using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;

namespace Laige
{
    /// <summary>Makes the plan of each type by reflection, once. A plan is held as an object, because each has another generic type.</summary>
    sealed class Planner
    {
        const BindingFlags Own = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

        readonly Options options;
        readonly Dictionary<Type, object> plans = new Dictionary<Type, object>();
        readonly Dictionary<Type, ClassPlan> classes = new Dictionary<Type, ClassPlan>();

        public Planner(Options options) => this.options = options;

        string Mark => "[" + options.Attribute.Name.Replace("Attribute", "") + "]";

        /// <summary>Returns the plan of a whole state, whose members have no name before them.</summary>
        public Plan<object> PlanOfState(object state)
        {
            Type type = state.GetType();
            if (type.IsValueType || (IsPlainClass(type) && IsEmpty(type)))
            {
                throw new StateException($"the state must be an object with members that are marked {Mark}, and {type.Name} is none; " +
                    "a game that has its own attribute names it in Options.Attribute");
            }
            return new CompiledPlan<object>(VisitOfState(ClassOf(type)), null);
        }

        /// <summary>Returns the plan of a declared type. An error names the place that holds it.</summary>
        public object PlanOf(Type type, string place)
        {
            if (!plans.TryGetValue(type, out object plan))
            {
                plans[type] = null;
                plan = NewPlan(type, place);
                plans[type] = plan;
            }
            return plan ?? Make(typeof(LaterPlan<>), new[] { type }, this);
        }

        /// <summary>Returns the plan of the type that an object really has.</summary>
        public ClassPlan ClassOf(Type type)
        {
            if (!classes.TryGetValue(type, out ClassPlan plan))
            {
                plan = new ClassPlan(type, IdOf(type));
                classes[type] = plan;
                plan.Members = VisitOfMembers(type);
            }
            return plan;
        }

        /// <summary>Returns the members that count in a struct: the marked ones, or all its fields if none is.</summary>
        public List<MemberInfo> MembersOfStruct(Type type)
        {
            List<MemberInfo> marked = MarkedMembers(type);
            return marked.Count > 0 ? marked : Sorted(type.GetFields(Own)).ToList();
        }

        public bool HasStandIn(Type type) => options.StandIns.ContainsKey(type);

        static object Make(Type generic, Type[] arguments, params object[] values) => Activator.CreateInstance(generic.MakeGenericType(arguments), values);

        // Reflection promises no order, so the names give one.
        static IEnumerable<MemberInfo> Sorted(IEnumerable<MemberInfo> members) => members.OrderBy(Compiler.NameOf, StringComparer.Ordinal);

        static Type[] ArgumentsOf(Type type, Type generic) =>
            type.GetInterfaces().Prepend(type).FirstOrDefault(t => t.IsGenericType && t.GetGenericTypeDefinition() == generic)?.GetGenericArguments();

        // The state itself may have an id, and its collections are still where other objects are at home.
        static Action<Walk, long, object> VisitOfState(ClassPlan plan) => (walk, name, state) =>
        {
            if (plan.Id != null)
            {
                walk.Register.Claim(state, plan.Id(state));
            }
            plan.Members(walk, state);
        };

        Action<Walk, object> VisitOfMembers(Type type)
        {
            Type replaced = ReplacedBaseOf(type);
            if (replaced == null && IsPlainClass(type))
            {
                return Compiler.OfClass(type, MarkedMembers(type), this);
            }
            object plan = replaced == null ? PlanOf(type, type.Name) : NewStandInPlan(replaced);
            var boxed = (Plan<object>)Make(typeof(BoxedPlan<>), new[] { replaced ?? type }, plan);
            return (walk, value) => boxed.Visit(walk, Walk.NoName, value);
        }

        /// <summary>Returns the type or a base of it that has a stand-in, or null.</summary>
        Type ReplacedBaseOf(Type type) => HasStandIn(type) ? type : options.StandIns.Keys.LastOrDefault(other => other.IsAssignableFrom(type));

        bool IsEmpty(Type type) => MarkedMembers(type).Count == 0 && ReplacedBaseOf(type) == null;

        /// <summary>Reports whether a type's values are objects that a <see cref="ReferencePlan{T}"/> visits.</summary>
        bool IsPlainClass(Type type)
        {
            bool isCollection = type.IsArray || ArgumentsOf(type, typeof(IEnumerable<>)) != null;
            return IdOf(type) != null || (!type.IsValueType && !HasStandIn(type) && (!isCollection || MarkedMembers(type).Count > 0));
        }

        object NewStandInPlan(Type type)
        {
            Delegate convert = options.StandIns[type];
            Type[] types = convert.GetType().GetGenericArguments();
            return Make(typeof(StandInPlan<,>), types, convert, PlanOf(types[1], "the stand-in for " + type.Name));
        }

        object NewPlan(Type type, string place)
        {
            if (type.IsPointer || type == typeof(IntPtr) || type == typeof(UIntPtr) || typeof(Delegate).IsAssignableFrom(type))
            {
                throw new StateException($"{place} is an address or a function, which differs between players; take it out of the state, or see Options.As");
            }
            if (IsPlainClass(type))
            {
                return NewReferencePlan(type, place);
            }
            if (HasStandIn(type))
            {
                return NewStandInPlan(type);
            }
            return NewLibraryPlan(type, place) ?? Make(typeof(CompiledPlan<>), new[] { type }, Compiler.OfValue(type, this), Compiler.ToIndex(type));
        }

        /// <summary>Returns null for a number or a struct of the game's.</summary>
        object NewLibraryPlan(Type type, string place)
        {
            if (type == typeof(string))
            {
                return new StringPlan();
            }
            if (type == typeof(byte[]))
            {
                return new BytesPlan();
            }
            if (type == typeof(decimal))
            {
                return new DecimalPlan();
            }
            if (type.IsArray && type.GetArrayRank() > 1)
            {
                return type.GetArrayRank() == 2
                    ? Make(typeof(GridPlan<>), new[] { type.GetElementType() }, PlanOf(type.GetElementType(), place))
                    : throw new StateException($"{place} has more than two dimensions; make it an array of arrays, or see Options.As");
            }
            if (ArgumentsOf(type, typeof(Nullable<>)) is Type[] held)
            {
                return Make(typeof(NullablePlan<>), held, PlanOf(held[0], place));
            }
            if (ArgumentsOf(type, typeof(KeyValuePair<,>)) is Type[] pair)
            {
                return Make(typeof(EntryPlan<,>), pair, PlanOf(pair[0], place), PlanOf(pair[1], place));
            }
            if (ArgumentsOf(type, typeof(IEnumerable<>)) is Type[] element && MarkedMembers(type).Count == 0)
            {
                bool isDictionary = (ArgumentsOf(type, typeof(IDictionary<,>)) ?? ArgumentsOf(type, typeof(IReadOnlyDictionary<,>))) != null;
                return Make(typeof(CollectionPlan<,>), new[] { type, element[0] }, PlanOf(element[0], place), isDictionary);
            }
            return null;
        }

        object NewReferencePlan(Type type, string place)
        {
            bool isOnlyABase = type.IsAbstract || type == typeof(object);
            // Such a member would pass for checked, and hold nothing.
            if (!isOnlyABase && IsEmpty(type))
            {
                throw new StateException($"{place} is a part of the state, but no member of its class {type.Name} is marked {Mark}; mark some, or see Options.As");
            }
            object plan = Make(typeof(ReferencePlan<>), new[] { type }, this, IdOf(type) != null);
            plans[type] = plan;
            if (!isOnlyABase)
            {
                // This shows a mistake in it now, and not in the middle of a match.
                ClassOf(type);
            }
            return plan;
        }

        List<MemberInfo> MarkedMembers(Type type)
        {
            List<MemberInfo> members = type.BaseType == null ? new List<MemberInfo>() : MarkedMembers(type.BaseType);
            IEnumerable<MemberInfo> own = type.GetFields(Own).Concat<MemberInfo>(type.GetProperties(Own));
            members.AddRange(Sorted(own.Where(member => member.IsDefined(options.Attribute, false))));
            return members;
        }

        Func<object, long> IdOf(Type type)
        {
            KeyValuePair<Type, Delegate> rule = options.Ids.LastOrDefault(r => r.Key.IsAssignableFrom(type));
            if (rule.Key == null || type.IsValueType)
            {
                return null;
            }
            ParameterExpression value = Expression.Parameter(typeof(object));
            return Expression.Lambda<Func<object, long>>(Expression.Invoke(Expression.Constant(rule.Value), Expression.Convert(value, rule.Key)), value).Compile();
        }
    }
}
