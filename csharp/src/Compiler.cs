using System;
using System.Collections.Generic;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection;

namespace Laige
{
    /// <summary>Compiles the visit of a type's members, so that a tick needs no reflection and boxes no number.</summary>
    static class Compiler
    {
        static readonly ParameterExpression TheWalk = Expression.Parameter(typeof(Walk));

        public static Action<Walk, object> OfClass(Type type, List<MemberInfo> members, Planner planner)
        {
            ParameterExpression value = Expression.Parameter(typeof(object));
            ParameterExpression typed = Expression.Variable(type);
            Expression body = Expression.Block(new[] { typed }, Expression.Assign(typed, Expression.Convert(value, type)), Members(typed, members, planner));
            return Expression.Lambda<Action<Walk, object>>(body, TheWalk, value).Compile();
        }

        /// <summary>Returns the visit of a number or a struct, as a <see cref="CompiledPlan{T}"/> takes it.</summary>
        public static Delegate OfValue(Type type, Planner planner)
        {
            ParameterExpression name = Expression.Parameter(typeof(long));
            ParameterExpression value = Expression.Parameter(type);
            Expression body = IsNumber(type) ? Number(name, value) : Expression.Block(
                Add(Kind.Enter, name, Expression.Constant(0L)),
                Members(value, planner.MembersOfStruct(type), planner),
                Expression.Call(TheWalk, nameof(Walk.Leave), null));
            return Expression.Lambda(body, TheWalk, name, value).Compile();
        }

        /// <summary>Returns a function that turns a whole number into a long, or null for any other type.</summary>
        public static Delegate ToIndex(Type type)
        {
            TypeCode code = Type.GetTypeCode(type);
            ParameterExpression value = Expression.Parameter(type);
            return code >= TypeCode.Char && code <= TypeCode.UInt64 ? Expression.Lambda(Expression.Convert(value, typeof(long)), value).Compile() : null;
        }

        /// <summary>Returns the name of a member as it is written. The field behind a property has brackets around that.</summary>
        public static string NameOf(MemberInfo member) => member.Name.TrimStart('<').Split('>')[0];

        static bool IsNumber(Type type) => Type.GetTypeCode(type) >= TypeCode.Boolean && Type.GetTypeCode(type) <= TypeCode.Double;

        static Expression Members(Expression owner, List<MemberInfo> members, Planner planner) =>
            Expression.Block(members.Select(member => Member(owner, member, planner)).Append(Expression.Empty()));

        static Expression Member(Expression owner, MemberInfo member, Planner planner)
        {
            string place = owner.Type.Name + "." + NameOf(member);
            if (member is PropertyInfo property && (!property.CanRead || property.GetIndexParameters().Length > 0))
            {
                throw new StateException($"{place} is marked, but is an indexer or has no getter");
            }
            Expression name = Expression.Constant(Native.Name(NameOf(member)));
            Expression value = Expression.MakeMemberAccess(owner, member);
            if (IsNumber(value.Type) && !planner.HasStandIn(value.Type))
            {
                return Number(name, value);
            }
            object plan = planner.PlanOf(value.Type, place);
            return Expression.Call(Expression.Constant(plan), plan.GetType().GetMethod(nameof(Plan<object>.Visit)), TheWalk, name, value);
        }

        static Expression Number(Expression name, Expression value)
        {
            switch (Type.GetTypeCode(value.Type))
            {
                case TypeCode.Boolean:
                    return Add(Kind.Bool, name, Expression.Condition(value, Expression.Constant(1L), Expression.Constant(0L)));
                case TypeCode.Single:
                    return Expression.Call(TheWalk, nameof(Walk.Float), null, name, value);
                case TypeCode.Double:
                    return Expression.Call(TheWalk, nameof(Walk.Double), null, name, value);
                case TypeCode.UInt64:
                    return Expression.Call(TheWalk, nameof(Walk.Unsigned), null, name, Expression.Convert(value, typeof(ulong)));
                default:
                    return Add(Kind.Int, name, Expression.Convert(value, typeof(long)));
            }
        }

        static Expression Add(Kind kind, Expression name, Expression value) => Expression.Call(TheWalk, nameof(Walk.Add), null, Expression.Constant(kind), name, value);
    }
}
