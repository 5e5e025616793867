// Test doubles of the few SDK types that the plug-in uses. An assembly built on them cannot be deployed.
using System;
using System.Collections.Generic;

namespace Microsoft.Xrm.Sdk
{
    public interface IPlugin { void Execute(IServiceProvider serviceProvider); }

    public interface ITracingService { void Trace(string format, params object[] args); }

    public interface IOrganizationServiceFactory { IOrganizationService CreateOrganizationService(Guid? userId); }

    public interface IOrganizationService
    {
        Entity Retrieve(string entityName, Guid id, Query.ColumnSet columnSet);
        EntityCollection RetrieveMultiple(Query.QueryExpression query);
        void Execute(Messages.UpdateRequest request);
    }

    public interface IPluginExecutionContext
    {
        Guid PrimaryEntityId { get; }
        Guid UserId { get; }
        DateTime OperationCreatedOn { get; }
        Dictionary<string, object> InputParameters { get; }
        Dictionary<string, object> OutputParameters { get; }
        Dictionary<string, Entity> PreEntityImages { get; }
    }

    public class InvalidPluginExecutionException : Exception
    {
        public InvalidPluginExecutionException(string message, Exception cause) : base(message, cause) { }
    }

    public enum ConcurrencyBehavior { Default, IfRowVersionMatches }

    public class Entity
    {
        public Entity(string entityName, Guid id) { LogicalName = entityName; Id = id; }
        public string LogicalName { get; }
        public Guid Id { get; }
        public string RowVersion { get; set; }
        public Dictionary<string, object> Attributes { get; } = new Dictionary<string, object>();
        public object this[string name] { get { return Attributes[name]; } set { Attributes[name] = value; } }
    }

    public class EntityCollection { public List<Entity> Entities { get; } = new List<Entity>(); }

    public class EntityReference
    {
        public EntityReference(string logicalName, Guid id) { LogicalName = logicalName; Id = id; }
        public string LogicalName { get; }
        public Guid Id { get; }
    }

    public class OptionSetValue
    {
        public OptionSetValue(int value) { Value = value; }
        public int Value { get; }
    }
}

namespace Microsoft.Xrm.Sdk.Messages
{
    public class UpdateRequest
    {
        public Entity Target { get; set; }
        public ConcurrencyBehavior ConcurrencyBehavior { get; set; }
    }
}

namespace Microsoft.Xrm.Sdk.Query
{
    public enum ConditionOperator { Equal, GreaterThan, NotNull }

    public enum OrderType { Ascending }

    public class ColumnSet
    {
        public ColumnSet(params string[] columns) { Columns = columns; }
        public IList<string> Columns { get; }
    }

    public class FilterExpression
    {
        public List<Tuple<string, ConditionOperator, object[]>> Conditions { get; } =
            new List<Tuple<string, ConditionOperator, object[]>>();

        public void AddCondition(string attributeName, ConditionOperator conditionOperator, params object[] values) =>
            Conditions.Add(Tuple.Create(attributeName, conditionOperator, values));
    }

    public class QueryExpression
    {
        public QueryExpression(string entityName) { EntityName = entityName; }
        public string EntityName { get; }
        public FilterExpression Criteria { get; } = new FilterExpression();
        public List<string> Orders { get; } = new List<string>();
        public void AddOrder(string attributeName, OrderType orderType) => Orders.Add(attributeName);
    }
}
