using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;

namespace Laige
{
    /// <summary>Visits every instance field, but for those that are cosmetic, delegates, or Unity's own objects.</summary>
    sealed class Walker
    {
        sealed class ByReference : IEqualityComparer<object>
        {
            public new bool Equals(object a, object b) => ReferenceEquals(a, b);
            public int GetHashCode(object value) => RuntimeHelpers.GetHashCode(value);
        }

        // Deeper scopes would stop the box, and the recursion must end before the stack does.
        const int MaxDepth = 100;

        readonly Dictionary<string, byte[]> names = new Dictionary<string, byte[]>();
        readonly Dictionary<Type, FieldInfo[]> fields = new Dictionary<Type, FieldInfo[]>();
        readonly Dictionary<object, int> seen = new Dictionary<object, int>(new ByReference());
        IntPtr visitor;

        public static byte[] Encode(string text) => Encoding.UTF8.GetBytes(text + "\0");

        public byte[] Name(string name)
        {
            if (!names.TryGetValue(name, out byte[] encoded))
            {
                // The field behind a property is called <Name>k__BackingField.
                encoded = Encode(name.StartsWith("<", StringComparison.Ordinal) ? name.Substring(1).Split('>')[0] : name);
                names[name] = encoded;
            }
            return encoded;
        }

        public void Walk(IntPtr to, object state)
        {
            visitor = to;
            seen.Clear();
            Value("", state, 0);
        }

        void Value(string name, object value, int depth)
        {
            if (depth > MaxDepth)
            {
                throw new InvalidOperationException("the state nests too deep at " + name + "; keep its objects in a list that comes first");
            }
            if (value == null)
            {
                Native.laige_bool(visitor, Name(name), false);
            }
            else if (value is string text)
            {
                Native.laige_text(visitor, Name(name), Encode(text));
            }
            else if (value is IConvertible number && (value is Enum || value.GetType().IsPrimitive))
            {
                Number(Name(name), number);
            }
            else if (seen.TryGetValue(value, out int order))
            {
                // An object that has been visited stands for itself by its ID, or else by its place in the walk.
                Native.laige_int(visitor, Name(name), (value as IHasId)?.Id ?? order);
            }
            else
            {
                Compound(name, value, depth + 1);
            }
        }

        void Number(byte[] name, IConvertible value)
        {
            switch (value.GetTypeCode())
            {
                case TypeCode.Boolean:
                    Native.laige_bool(visitor, name, value.ToBoolean(null));
                    break;
                case TypeCode.Single:
                    Native.laige_float(visitor, name, value.ToSingle(null));
                    break;
                case TypeCode.Double:
                    Native.laige_double(visitor, name, value.ToDouble(null));
                    break;
                case TypeCode.UInt64:
                    Native.laige_uint(visitor, name, value.ToUInt64(null));
                    break;
                default:
                    Native.laige_int(visitor, name, value.ToInt64(null));
                    break;
            }
        }

        void Compound(string name, object value, int depth)
        {
            if (!value.GetType().IsValueType)
            {
                seen[value] = seen.Count;
            }
            // The order of a collection counts, because the game's loops go by it too.
            if (value is ICollection || value is IEnumerable && value.GetType().Namespace == "System.Collections.Generic")
            {
                long position = 0;
                foreach (object element in (IEnumerable)value)
                {
                    Native.laige_enter_at(visitor, Name(name), (element as IHasId)?.Id ?? position++);
                    Value("", element, depth);
                    Native.laige_leave(visitor);
                }
                return;
            }
            Native.laige_enter(visitor, Name(name));
            foreach (FieldInfo field in FieldsOf(value.GetType()))
            {
                Value(field.Name, field.GetValue(value), depth);
            }
            Native.laige_leave(visitor);
        }

        FieldInfo[] FieldsOf(Type type)
        {
            if (!fields.TryGetValue(type, out FieldInfo[] found))
            {
                const BindingFlags own = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
                var inherited = type.BaseType == null || type.BaseType.Namespace == "UnityEngine" ? new FieldInfo[0] : FieldsOf(type.BaseType);
                // Reflection promises no order, so the names give one.
                found = inherited.Concat(type.GetFields(own).Where(IsState).OrderBy(field => field.Name, StringComparer.Ordinal)).ToArray();
                fields[type] = found;
            }
            return found;
        }

        static bool IsState(FieldInfo field)
        {
            Type type = field.FieldType;
            bool isUnitys = !type.IsValueType && type.Namespace != null && type.Namespace.StartsWith("UnityEngine", StringComparison.Ordinal);
            bool isAddress = type.IsPointer || type == typeof(IntPtr) || type == typeof(UIntPtr) || typeof(Delegate).IsAssignableFrom(type);
            return !isUnitys && !isAddress && !field.IsDefined(typeof(CosmeticAttribute), false);
        }
    }
}
