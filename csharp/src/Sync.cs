using System;

namespace Laige
{
    /// <summary>Marks a field or a property as a part of the state, which all players must agree on.</summary>
    [AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
    public sealed class SyncAttribute : Attribute
    {
    }

    /// <summary>
    /// An object that reports name by its id. Other objects refer to it by that id, so
    /// cycles and long chains are fine, and one that dies moves no other in a list.
    /// </summary>
    public interface IHasId
    {
        /// <summary>Is the same for every player, and tells the objects of a type apart.</summary>
        long Id { get; }
    }

    /// <summary>Says what is wrong with the way that a game has marked its state, and how to mend it.</summary>
    public sealed class StateException : Exception
    {
        internal StateException(string message) : base(message)
        {
        }
    }
}
